// OpenCode 1's permission rules: reading them as the host does, and granting our tools without overruling the user.
import type { Config, PermissionRuleset } from "@opencode-ai/sdk/v2"
import { ToolName } from "#core/tools"

const BUILT_IN_AGENTS = ["build", "plan", "general", "explore"]

/** The last rule that matches decides. */
function ruleFor(tool: string, rules: PermissionRuleset): PermissionRuleset[number] | undefined {
  return rules.findLast((rule) => new Bun.Glob(rule.permission).match(tool))
}

export function denies(rules: PermissionRuleset, tool: string): boolean {
  const rule = ruleFor(tool, rules)
  return rule?.pattern === "*" && rule.action === "deny"
}

/**
 * Gives each agent a rule of its own for each tool. The host denies `todowrite` to any subagent that has none, and a
 * blanket "ask" would put a prompt before every call. A denial stands, and so does a rule that names the tool.
 */
export function grant(config: Config, tools: ReadonlyArray<ToolName>): void {
  config.agent ??= {}
  for (const name of new Set([...BUILT_IN_AGENTS, ...Object.keys(config.agent)])) {
    const agent = config.agent[name] ?? {}
    if (HIDDEN_AGENTS.includes(name)) continue
    const rules = [...rulesOf(config.permission), ...rulesOf(agent.permission)]
    const open = tools.filter((tool) => !denies(rules, tool) && ruleFor(tool, rules)?.permission !== tool)
    const own = typeof agent.permission === "string" ? { "*": agent.permission } : agent.permission
    const kept = Object.entries(own ?? {}).filter(([tool]) => !open.includes(tool as ToolName))
    config.agent[name] = { ...agent, permission: Object.fromEntries([...kept, ...open.map((tool) => [tool, "allow"])]) }
  }
}

export function allowed(
  rules: PermissionRuleset,
  switches: Record<string, boolean> | undefined,
): ReadonlyArray<ToolName> {
  return ToolName.literals.filter((tool) => switches?.[tool] !== false && !denies(rules, tool))
}

const HIDDEN_AGENTS = ["title", "summary", "compaction"]

function rulesOf(permission: Config["permission"]): PermissionRuleset {
  if (typeof permission === "string") return [{ permission: "*", pattern: "*", action: permission }]
  return Object.entries(permission ?? {}).flatMap(([permission, rule]) =>
    Object.entries(typeof rule === "string" ? { "*": rule } : (rule ?? {})).map(([pattern, action]) => ({
      permission,
      pattern,
      action,
    })),
  )
}

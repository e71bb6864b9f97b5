// OpenCode 1's permission rules: reading them as the host does, and granting our tools without overruling the user.
import { relative } from "node:path"
import type { PluginInput } from "@opencode-ai/plugin"
import type { Config, Event, PermissionRuleset } from "@opencode-ai/sdk/v2"
import type { FileAccess, Verdict } from "#core/host/host"
import { Recent } from "#core/recent"
import { ToolName } from "#core/text/tools"
import { type Permission, permissionsFor } from "../edge/file-permissions.ts"

const BUILT_IN_AGENTS = ["build", "plan", "general", "explore"]
const HIDDEN_AGENTS = ["title", "summary", "compaction"]

/** The last rule that matches decides. */
function ruleFor(tool: string, rules: PermissionRuleset): PermissionRuleset[number] | undefined {
  return rules.findLast((rule) => matches(rule.permission, tool))
}

export function denies(rules: PermissionRuleset, tool: string): boolean {
  const rule = ruleFor(tool, rules)
  return rule?.pattern === "*" && rule.action === "deny"
}

export function verdictOn(rules: PermissionRuleset, { action, resource }: Permission): Verdict {
  return rules.findLast((rule) => matches(rule.permission, action) && matches(rule.pattern, resource))?.action ?? "ask"
}

/** The host names a file by its path from the repository's root, also where it lies outside. */
export function filePermissions(access: FileAccess, { directory, worktree }: PluginInput): ReadonlyArray<Permission> {
  return permissionsFor(access, { directory, root: worktree }, () => relative(worktree, access.path))
}

/** In the host's patterns, unlike in a glob, a star also crosses folders. On Windows they ignore case. */
export function matches(pattern: string, text: string, platform = process.platform): boolean {
  const source = RegExp.escape(pattern.replaceAll("\\", "/")).replaceAll("\\*", ".*").replaceAll("\\?", ".")
  return new RegExp(`^${source}$`, platform === "win32" ? "si" : "s").test(text.replaceAll("\\", "/"))
}

/**
 * Gives each agent an "allow" rule for each of our tools. Without one, the host denies `todowrite` to subagents, and
 * a blanket "ask" prompts at every call. We keep the user's denials, and any rule that names the tool.
 */
export function grant(config: Config, tools: ReadonlyArray<ToolName>): void {
  config.agent ??= {}
  for (const name of new Set([...BUILT_IN_AGENTS, ...Object.keys(config.agent)])) {
    if (HIDDEN_AGENTS.includes(name)) continue
    const agent = config.agent[name] ?? {}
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

/** The rules that the user has added by answering "always", which the host does not show a plugin. */
export class Approvals {
  private readonly asked = new Recent<PermissionRuleset>()
  readonly rules: PermissionRuleset = []

  observe({ type, properties }: Event): void {
    if (type === "permission.asked") {
      const { id, permission, always } = properties
      this.asked.set(
        id,
        always.map((pattern) => ({ permission, pattern, action: "allow" })),
      )
    }
    if (type === "permission.replied" && properties.reply === "always")
      this.rules.push(...(this.asked.get(properties.requestID) ?? []))
  }
}

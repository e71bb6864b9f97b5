// The agents that the eval runs, and what they are allowed. Nobody is there to answer, so no rule may ask.
import { type Config, pluginFolder, type Version } from "../host/sandbox.ts"
import { type Arm, armConfig, type Equipment, type Registered } from "./arms.ts"

/** An agent with a short prompt, `read`, `write` and the todo tools. It has no shell and no network tool. */
export const FILE_AGENT = "eval-files"

const PROMPT =
  "You are a coding agent. Do the work yourself: create and change files with the write tool. Read a file before you change it. File paths are relative to the project."

export function fileAgentConfig(
  version: Version,
  arm: Equipment,
  root: string,
  others: ReadonlyArray<Registered> = [],
  writable: ReadonlyArray<string> = ["*"],
): Config {
  const todo = arm === "none" ? "deny" : "allow"
  const edit = Object.fromEntries(writable.map((pattern) => [pattern, "allow"]))
  const rules = { "*": "deny", read: "allow", edit, todo, todowrite: todo, doom_loop: "allow" }
  const shared = { mode: "primary", ...permissions(version, rules) }
  const agents =
    version === 1
      ? { agent: { [FILE_AGENT]: { ...shared, prompt: PROMPT } } }
      : { agents: { [FILE_AGENT]: { ...shared, system: PROMPT } } }
  return {
    ...agents,
    ...armConfig(version, arm, root, [[pluginFolder(root, "short-prompt"), { prompt: PROMPT }], ...others]),
  }
}

/** The arm, with rules for the host's own `build` agent and its subagents. */
export function buildAgentConfig(version: Version, arm: Arm, root: string): Config {
  const rules = permissions(version, {
    read: "allow",
    edit: "allow",
    [version === 1 ? "bash" : "shell"]: "allow",
    doom_loop: "allow",
    external_directory: "deny",
    question: "deny",
    todowrite: arm === "none" ? "deny" : "allow",
  })
  return { ...rules, ...armConfig(version, arm, root) }
}

/** Each action has an effect, or one for each pattern. */
function permissions(version: Version, rules: Record<string, string | Record<string, string>>): Config {
  if (version === 1) return { permission: rules }
  const listed = Object.entries(rules).flatMap(([action, rule]) =>
    Object.entries(typeof rule === "string" ? { "*": rule } : rule).map(([resource, effect]) => ({
      action,
      resource,
      effect,
    })),
  )
  return { permissions: listed }
}

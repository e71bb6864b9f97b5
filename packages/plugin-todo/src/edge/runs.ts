// What the plugin does for `opencode-todo run`. Before a session gets a message, and before its model changes anything,
// it asks the runs in this folder. A session that belongs to none is left alone.
import { resolve } from "node:path"
import * as Predicate from "effect/Predicate"
import { expandHome } from "#core/paths"
import { Recent } from "#core/recent"
import { type Answer, askRuns } from "#runner/link"
import { actionKindOf, typedIn } from "./actions.ts"
import type { Environment } from "./pipefail.ts"

const PATCHED_FILE = /^\s*\*\*\* (?:(?:Add|Update|Delete) File|Move to): *(.+?)\s*$/gm

export class Runs {
  /** The variables for each command's shell. The hosts tell a shell by its call's id, or by its command. */
  private readonly variables = new Recent<NonNullable<Answer["env"]>>()
  private readonly sessions = new Recent<true>()
  private readonly directory: string

  constructor(directory: string) {
    this.directory = directory
  }

  /** Returns what a run assigns to the session, if the message is a run's. */
  async onPrompt(session: string): Promise<Answer | undefined> {
    const answer = await askRuns(this.directory, { type: "prompt", session })
    if (answer) this.sessions.set(session, true)
    return answer
  }

  /** Returns the run's words if it refuses the call. */
  async onCall(session: string, id: string, tool: string, input: unknown): Promise<string | undefined> {
    const kind = actionKindOf(tool)
    // A run waits for every subagent, and the host would hand one in the background to its own service.
    if (kind === "subagent" && this.sessions.has(session) && Predicate.hasProperty(input, "background"))
      input.background = false
    if (kind === undefined || kind === "subagent") return undefined
    const { command, file } = typedIn(input)
    const patch = Predicate.hasProperty(input, "patchText") ? `${input.patchText}` : ""
    const named = [...(file ? [file] : []), ...[...patch.matchAll(PATCHED_FILE)].map(([, path = ""]) => path)]
    const files = kind === "edit" ? named.map((path) => resolve(this.directory, expandHome(path))) : undefined
    const { refusal, env } = (await askRuns(this.directory, { type: "call", session, id, files })) ?? {}
    for (const key of env && command ? [id, command] : []) this.variables.set(key, env ?? {})
    return refusal
  }

  beforeShell(key: string | undefined, env: Environment): void {
    for (const [name, value] of Object.entries(this.variables.get(key ?? "") ?? {})) env[name] = value ?? undefined
  }
}

// Which OpenCode a run works with, and whether it is fit to: all that can be known before a token is spent.
import * as Effect from "effect/Effect"
import { decodeOptions } from "#core/options"
import { findInstallation } from "../../install/listings.ts"
import { missingDependencies } from "../../install/package.ts"
import { KILO, OPENCODE_1, OPENCODE_2, type Profile } from "../../profiles.ts"
import { switchedOff } from "../../protocol.ts"
import type { RunRequest } from "../arguments.ts"
import { CommandError } from "../error.ts"
import { capture } from "../plan/process.ts"

export interface OpenCode {
  readonly name: string
  readonly command: string
  /** What every turn is started with. */
  readonly args: ReadonlyArray<string>
}

/** By what `--version` prints. Kilo numbers its releases from 7. */
const VERSIONS: ReadonlyArray<readonly [RegExp, Profile]> = [
  [/^opencode v\d/m, OPENCODE_2],
  [/^[01]\.\d+\.\d/m, OPENCODE_1],
  [/^\d+\.\d+\.\d/m, KILO],
]

export const findOpenCode = Effect.fnUntraced(function* (
  request: RunRequest,
): Effect.fn.Return<OpenCode, CommandError> {
  const { host: command, model, agent, passedOn } = request
  const { output } = yield* capture(command, ["--version"])
  const profile = VERSIONS.find(([printed]) => printed.test(output))?.[1]
  if (!profile)
    return yield* new CommandError({
      message: `'${command}' is not on the PATH, or is not OpenCode. Install OpenCode, or name it with --host PATH.`,
    })

  const problem = whyPluginIsOff(profile)
  if (problem) return yield* new CommandError({ message: `${problem} opencode-todo doctor says what to mend.` })
  // OpenCode 2 refuses an unknown agent by itself. OpenCode 1 only warns, and works on with its default.
  if (agent !== undefined && profile.line === 1) yield* requireAgent(command, agent)

  // Through its background service, OpenCode 2 would work on after we have ended it.
  const standalone = profile.line === 2 && !passedOn.some((word) => /^--(server|standalone)\b/.test(word))
  const flags = [standalone && "--standalone", model && `--model=${model}`, agent && `--agent=${agent}`]
  return {
    name: profile.name,
    command,
    args: ["run", "--format=json", ...flags.flatMap((flag) => flag || []), ...passedOn],
  }
})

function whyPluginIsOff(profile: Profile): string | undefined {
  const { used } = findInstallation(profile, "server", process.cwd())
  if (!used) return `${profile.name} does not load the todo plugin in this folder.`
  const { options } = decodeOptions(used.options)
  if (switchedOff() || !options.enabled || options.tools.length === 0) return "The todo plugin is switched off."
  return used.copy && missingDependencies(used.copy)
}

const requireAgent = Effect.fnUntraced(function* (command: string, agent: string) {
  const { output } = yield* capture(command, ["agent", "list"])
  const agents = [...output.matchAll(/^(\S.*) \((?:primary|all)\)$/gm)].map(([, name]) => name)
  if (agents.includes(agent)) return
  return yield* new CommandError({ message: `No primary agent is named '${agent}'. There are: ${agents.join(", ")}.` })
})

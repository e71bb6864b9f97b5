// The command line, as a request.
import { parseArgs } from "node:util"
import * as Effect from "effect/Effect"
import * as Schema from "effect/Schema"
import { CommandError } from "./error.ts"

const Command = Schema.Literals(["list", "show", "status", "doctor", "verify", "run"])
type Command = typeof Command.Type

export interface ListRequest {
  readonly command: "list" | "show" | "status" | "doctor"
  readonly session: string | undefined
  readonly format: "plain" | "json" | "markdown"
}

export interface PlanRequest {
  readonly file: string
  /** Checks that every item has beside its own. */
  readonly verify: ReadonlyArray<string>
  /** Milliseconds for each check. */
  readonly timeout: number
  readonly dryRun: boolean
}

export interface VerifyRequest extends PlanRequest {
  readonly command: "verify"
  readonly base: string | undefined
  readonly json: boolean
}

export interface RunRequest extends PlanRequest {
  readonly command: "run"
  readonly by: "item" | "heading" | undefined
  readonly tries: number
  readonly minutes: number
  readonly commit: boolean
  readonly report: string | undefined
  readonly host: string
  readonly model: string | undefined
  readonly agent: string | undefined
  readonly passedOn: ReadonlyArray<string>
}

const options = {
  session: { type: "string" },
  json: { type: "boolean" },
  markdown: { type: "boolean" },
  verify: { type: "string", multiple: true },
  timeout: { type: "string" },
  "dry-run": { type: "boolean" },
  base: { type: "string" },
  by: { type: "string" },
  tries: { type: "string" },
  minutes: { type: "string" },
  commit: { type: "boolean" },
  report: { type: "string" },
  host: { type: "string" },
  model: { type: "string", short: "m" },
  agent: { type: "string" },
  help: { type: "boolean", short: "h" },
} as const

const FLAGS: Record<Command, ReadonlyArray<keyof typeof options>> = {
  list: ["session"],
  show: ["session", "json", "markdown"],
  status: ["session"],
  doctor: [],
  verify: ["verify", "timeout", "dry-run", "base", "json"],
  run: ["verify", "timeout", "dry-run", "by", "tries", "minutes", "commit", "report", "host", "model", "agent"],
}

export const readArguments = Effect.fnUntraced(function* (
  args: ReadonlyArray<string>,
): Effect.fn.Return<ListRequest | VerifyRequest | RunRequest | "help", CommandError> {
  const { values, positionals, tokens } = yield* Effect.try({
    try: () => parseArgs({ args: [...args], options, allowPositionals: true, tokens: true }),
    // The first sentence names the cause. The rest is advice on arguments that this command does not take.
    catch: (error) => wrongUsage(`${(error as Error).message.split(/\.\s/)[0]}.`),
  })
  if (values.help) return "help"

  const [command, ...operands] = positionals
  if (command === undefined) return yield* wrongUsage(`Name a command: ${Command.literals.join(", ")}.`)
  if (!Schema.is(Command)(command)) return yield* wrongUsage(`Unknown command '${command}'.`)
  const takesFile = command === "verify" || command === "run"
  const end = tokens.find(({ kind }) => kind === "option-terminator")?.index ?? args.length
  const passedOn = command === "run" ? args.slice(end + 1) : []
  // `parseArgs` counts what follows "--" among the positionals.
  operands.length = Math.max(0, operands.length - passedOn.length)
  const extra = operands[takesFile ? 1 : 0]
  if (extra !== undefined) return yield* wrongUsage(`Unexpected argument '${extra}'.`)
  for (const [flag, value] of Object.entries(values)) {
    const takers = Command.literals.filter((other) => FLAGS[other].some((name) => name === flag))
    if (!takers.includes(command)) return yield* wrongUsage(`Only ${takers.join(" or ")} takes --${flag}.`)
    // An unset variable in a script must not switch a check off.
    if ([value].flat().some((given) => `${given}`.trim() === ""))
      return yield* wrongUsage(`The value after --${flag} is empty.`)
  }

  if (!takesFile) {
    if (values.json && values.markdown) return yield* wrongUsage("Choose one of --json and --markdown.")
    return { command, session: values.session, format: values.json ? "json" : values.markdown ? "markdown" : "plain" }
  }
  const [file] = operands
  if (!file) return yield* wrongUsage(`Name the plan, as in: opencode-todo ${command} TODO.md.`)
  const plan: PlanRequest = {
    file,
    verify: values.verify ?? [],
    timeout: 1000 * (yield* positive("timeout", values.timeout ?? "600")),
    dryRun: values["dry-run"] ?? false,
  }
  if (command === "verify") return { command, ...plan, base: values.base, json: values.json ?? false }

  const { by, report, model, agent, commit = false, host = "opencode" } = values
  if (by !== undefined && by !== "item" && by !== "heading")
    return yield* wrongUsage(`--by is '${by}', but must be item or heading.`)
  const tries = yield* positive("tries", values.tries ?? "3")
  const minutes = yield* positive("minutes", values.minutes ?? "Infinity")
  return { command, ...plan, by, tries, minutes, commit, report, host, model, agent, passedOn }
})

function positive(flag: string, given: string): Effect.Effect<number, CommandError> {
  const value = Number(given)
  return value > 0
    ? Effect.succeed(value)
    : Effect.fail(wrongUsage(`--${flag} is '${given}', but must be a number above 0.`))
}

function wrongUsage(cause: string): CommandError {
  return new CommandError({ message: `${cause} See opencode-todo --help.` })
}

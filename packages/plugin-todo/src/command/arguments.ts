// The command line, as a request.
import { parseArgs } from "node:util"
import * as Effect from "effect/Effect"
import * as Schema from "effect/Schema"
import { CommandError } from "./error.ts"

export const HELP = `Usage: opencode-todo <command> [options]

Commands for a Markdown checklist. Both run the commands that it names as checks, as make would:
  verify FILE       run every check; exits with 0 if all pass and every box is ticked, and with 1 if not

  --verify COMMAND  a check for every item; may be given several times
  --timeout SECONDS the longest that a check may take (600)
  --dry-run         print the commands, and run none
  --base REF        verify: the items and checks that the file had at that commit count too
  --json            verify: as JSON

Commands for the todo lists of the project in this folder. They change nothing, and OpenCode need not be running:
  list              the project's lists, the latest first
  show              the latest list, with each item's check and record
  status            one line; exits with 0 if nothing is open, and with 1 if something is
  doctor            where the plugin is listed, which options apply, and what to mend; exits with 1 if there is anything

  --session ID      that session's list, in place of the latest
  --json            show: as JSON
  --markdown        show: as a Markdown checklist
  -h, --help        this text

Every command exits with 2 on an error. So do list, show and status if there is no list.`

const Command = Schema.Literals(["list", "show", "status", "doctor", "verify"])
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

const options = {
  session: { type: "string" },
  json: { type: "boolean" },
  markdown: { type: "boolean" },
  verify: { type: "string", multiple: true },
  timeout: { type: "string" },
  "dry-run": { type: "boolean" },
  base: { type: "string" },
  help: { type: "boolean", short: "h" },
} as const

const FLAGS: Record<Command, ReadonlyArray<keyof typeof options>> = {
  list: ["session"],
  show: ["session", "json", "markdown"],
  status: ["session"],
  doctor: [],
  verify: ["verify", "timeout", "dry-run", "base", "json"],
}

export const readArguments = Effect.fnUntraced(function* (
  args: ReadonlyArray<string>,
): Effect.fn.Return<ListRequest | VerifyRequest | "help", CommandError> {
  const { values, positionals } = yield* Effect.try({
    try: () => parseArgs({ args: [...args], options, allowPositionals: true }),
    // The first sentence names the cause. The rest is advice on arguments that this command does not take.
    catch: (error) => wrongUsage(`${(error as Error).message.split(/\.\s/)[0]}.`),
  })
  if (values.help) return "help"

  const [command, ...operands] = positionals
  if (command === undefined) return yield* wrongUsage(`Name a command: ${Command.literals.join(", ")}.`)
  if (!Schema.is(Command)(command)) return yield* wrongUsage(`Unknown command '${command}'.`)
  const extra = operands[command === "verify" ? 1 : 0]
  if (extra !== undefined) return yield* wrongUsage(`Unexpected argument '${extra}'.`)
  for (const [flag, value] of Object.entries(values)) {
    const takers = Command.literals.filter((other) => FLAGS[other].some((name) => name === flag))
    if (!takers.includes(command)) return yield* wrongUsage(`Only ${takers.join(" or ")} takes --${flag}.`)
    // An unset variable in a script must not switch a check off.
    if ([value].flat().some((given) => `${given}`.trim() === ""))
      return yield* wrongUsage(`The value after --${flag} is empty.`)
  }

  if (command !== "verify") {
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
  return { command, ...plan, base: values.base, json: values.json ?? false }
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

// The command line, as a request.
import { parseArgs } from "node:util"
import * as Effect from "effect/Effect"
import * as Schema from "effect/Schema"
import { CommandError } from "./error.ts"

export const HELP = `Usage: opencode-todo <command> [options]

Reads the todo lists of the project in this folder. It changes nothing, and OpenCode need not be running.

Commands:
  list          the project's lists, the latest first
  show          the latest list, with each item's check and record
  status        one line; exits with 0 if nothing is open, and with 1 if something is
  doctor        where the plugin is listed, which options apply, and what to mend; exits with 1 if there is anything

Options:
  --session ID  that session's list, in place of the latest
  --json        show: as JSON
  --markdown    show: as a Markdown checklist
  -h, --help    this text

Every command exits with 2 on an error. So do list, show and status if there is no list.`

const Command = Schema.Literals(["list", "show", "status", "doctor"])

export interface Request {
  readonly command: typeof Command.Type
  readonly session: string | undefined
  readonly format: "plain" | "json" | "markdown"
}

const options = {
  session: { type: "string" },
  json: { type: "boolean" },
  markdown: { type: "boolean" },
  help: { type: "boolean", short: "h" },
} as const

export const readArguments = Effect.fnUntraced(function* (
  args: ReadonlyArray<string>,
): Effect.fn.Return<Request | "help", CommandError> {
  const { values, positionals } = yield* Effect.try({
    try: () => parseArgs({ args: [...args], options, allowPositionals: true }),
    // The first sentence names the cause. The rest is advice on arguments that this command does not take.
    catch: (error) => wrongUsage(`${(error as Error).message.split(/\.\s/)[0]}.`),
  })
  if (values.help) return "help"

  const [command, extra] = positionals
  if (command === undefined) return yield* wrongUsage("Name a command: list, show, status or doctor.")
  if (!Schema.is(Command)(command)) return yield* wrongUsage(`Unknown command '${command}'.`)
  if (extra !== undefined) return yield* wrongUsage(`Unexpected argument '${extra}'.`)
  if (values.session === "") return yield* wrongUsage("The id after --session is empty.")
  if (values.session && command === "doctor") return yield* wrongUsage("doctor takes no --session.")
  if (values.json && values.markdown) return yield* wrongUsage("Choose one of --json and --markdown.")
  const format = values.json ? "json" : values.markdown ? "markdown" : "plain"
  if (format !== "plain" && command !== "show") return yield* wrongUsage(`Only show takes --${format}.`)
  return { command, session: values.session, format }
})

function wrongUsage(cause: string): CommandError {
  return new CommandError({ message: `${cause} See opencode-todo --help.` })
}

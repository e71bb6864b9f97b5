// The command line. Each command's code is loaded only when it is asked for, which keeps the start quick.
import { Command, CommanderError, InvalidArgumentError, Option } from "commander"
import type * as Effect from "effect/Effect"
import type { FindHost } from "#runner/agent/server"
import type { Answer } from "#runner/commands/terminal"
import { THIS_COPY } from "../install/package.ts"
import type { HostOptions } from "./host.ts"

const EXIT_CODES = "It exits with 0 if the plan is finished, with 1 if it is not, and with 2 on an error."

export async function answerTo(args: ReadonlyArray<string>): Promise<Answer> {
  const printed: Array<string> = []
  let answer: Answer | undefined
  const give = async (work: Effect.Effect<Answer, unknown>): Promise<void> => {
    answer = await (await import("effect/Effect")).runPromise(work)
  }
  const end = args.includes("--") && /^(run|plan)$/.test(args[0] ?? "") ? args.indexOf("--") : args.length
  const findHost = async (options: HostOptions): Promise<FindHost> =>
    (await import("./host.ts")).chooseHost(options, args.slice(end + 1))

  const program = new Command("opencode-todo")
    .description("Works through a Markdown checklist with OpenCode, and proves what is done.")
    .version(THIS_COPY.version ?? "", "-v, --version")
    .configureOutput({
      writeOut: (output) => printed.push(output),
      writeErr: () => {},
    })
    .exitOverride()

  hostOptions(program.command("plan"))
    .description("have the model write a plan for a goal, or add the checks that a plan lacks")
    .argument("<file>", "the plan")
    .argument("[goal]", "what you want done; leave it out for a plan that exists", text)
    .option("-y, --yes", "run the checks that the model wrote without asking")
    .addOption(timeout())
    .action(async (file, goal, options) =>
      give((await import("#runner/commands/plan")).plan(file, goal, options, await findHost(options))),
    )

  hostOptions(checkOptions(program.command("run")))
    .description("work through a plan, in a fresh session for each item, and prove each")
    .option("--only <text>", "run only the item or heading with this title, or a label like T3; may be repeated", texts)
    .addOption(new Option("--by <unit>", "what a session gets").choices(["item", "heading"]))
    .option("--tries <number>", "turns for each item", count, 3)
    .option("--minutes <number>", "the longest that an item may take", amount, 60)
    .option("--steps <number>", "the most requests to the model for an item", count, 300)
    .option("--silence <minutes>", "start a turn again when no reply has come for this long", amount, 5)
    .option(
      "--wait <hours>",
      "the longest to wait for the provider, in all",
      (given) => (given === "0" ? 0 : amount(given)),
      6,
    )
    .option("--max-cost <dollars>", "stop the run at this cost", amount)
    .option("--max-tokens <number>", "stop the run at this many tokens", count)
    .option("--escalate <model>", "the model for an item's third and later tries", model)
    .option("--commit", "commit each finished item with its tick")
    .option("--worktree", "work on a new branch, in a worktree of its own, with --commit")
    .option("--setup <command>", "prepare that worktree, as with npm ci", text)
    .option("--accept", "also run the items and checks that came into the plan while the model's commands ran")
    .option("--report <file>", "also write the report as the body of a pull request", text)
    .option("--notify <command>", "run this at a question, a blocked item and the end, with JSON on its input", text)
    .option("--json", "print one event a line, in place of the report")
    .addHelpText("after", `\n${EXIT_CODES}`)
    .action(async (file, options) =>
      give((await import("#runner/commands/run")).run(file, options, await findHost(options))),
    )

  checkOptions(program.command("verify"))
    .description("run every check of a plan, with no model")
    .option("--base <ref>", "also hold the plan to the items and checks that it had there", text)
    .option("--json", "print JSON")
    .addHelpText("after", `\n${EXIT_CODES}`)
    .action(async (file, options) => give((await import("#runner/commands/verify")).verify(file, options)))

  program
    .command("status")
    .description("say how the runs of a plan stand or, without a file, the project's latest todo list")
    .argument("[file]", "the plan")
    .addOption(session())
    .option("--json", "print a plan's status as JSON")
    .action(async (file, options) => give((await import("./lists.ts")).status(file, options)))

  program
    .command("diff")
    .description("print the work of a plan's items, finished or not, as a patch for git apply")
    .argument("<file>", "the plan")
    .option("--item <text>", "only the item with this label, or with these words in its title", text)
    .option("--earlier <number>", "the work of an earlier try or run: 1 is the one before the latest", count)
    .action(async (file, options) => give((await import("#runner/commands/status")).diff(file, options)))

  program
    .command("watch")
    .description("open the session that is at work on a plan")
    .argument("<file>", "the plan")
    .action(async (file) => give((await import("#runner/commands/status")).watch(file)))

  program
    .command("list")
    .description("list the project's todo lists, the latest first")
    .addOption(session())
    .action(async (options) => give((await import("./lists.ts")).list(options)))

  program
    .command("show")
    .description("show the latest todo list, with each item's check and record")
    .addOption(session())
    .option("--json", "print JSON")
    .addOption(new Option("--markdown", "print a Markdown checklist").conflicts("json"))
    .action(async (options) => give((await import("./lists.ts")).show(options)))

  program
    .command("doctor")
    .description("say where the plugin is listed, which options apply, and what to mend")
    .action(async () => give((await import("./doctor.ts")).doctor(process.cwd())))

  try {
    await program.parseAsync(args.slice(0, end), { from: "user" })
  } catch (error) {
    if (!(error instanceof CommanderError)) throw error
    const names = program.commands.map((command) => command.name())
    const cause =
      error.code === "commander.help"
        ? `Name a command: ${names.join(", ")}`
        : error.message.replace(/^error: (.)/, (_, first) => first.toUpperCase())
    const help = ["opencode-todo", ...names.filter((name) => name === args[0]), "--help"].join(" ")
    if (error.exitCode !== 0) throw new Error(`${cause.replace(/\.?$/, ".")} See ${help}.`)
  }
  return answer ?? { output: printed.join("").trimEnd(), warnings: [], exitCode: 0 }
}

function checkOptions(command: Command): Command {
  return command
    .argument("<file>", "the plan: a Markdown checklist, whose checks are run as you")
    .option("--verify <command>", "a check for every item; may be repeated", texts)
    .addOption(timeout())
    .option("--dry-run", "print the commands, and run none")
}

function hostOptions(command: Command): Command {
  return command
    .option("--host <path>", "the program to start, such as kilo", text, "opencode")
    .option("-m, --model <provider/model>", "the model", model)
    .option("--agent <name>", "the agent", text)
    .addHelpText(
      "after",
      "\nAfter --, these flags of `opencode run` are taken: --auto, --model, --variant, --agent,\n--standalone, --attach, --server, --dir, --password, --username.",
    )
}

const timeout = (): Option =>
  new Option("--timeout <seconds>", "the longest that a check may take").argParser(amount).default(600)
const session = (): Option =>
  new Option("--session <id>", "that session's list, in place of the latest").argParser(text)

/** An unset variable in a script must not switch a check off. */
function text(given: string): string {
  if (given.trim() === "") throw new InvalidArgumentError("It is empty.")
  return given
}

function texts(given: string, earlier: ReadonlyArray<string> = []): ReadonlyArray<string> {
  return [...earlier, text(given)]
}

function model(given: string): string {
  if (!/^[^/]+\/./.test(given)) throw new InvalidArgumentError("It must be PROVIDER/MODEL.")
  return given
}

/** "Infinity" lifts a limit. */
function amount(given: string): number {
  if (!(Number(given) > 0)) throw new InvalidArgumentError("It must be a number above 0.")
  return Math.min(Number(given), 1e12)
}

function count(given: string): number {
  if (!(Number(given) > 0 && Number.isInteger(amount(given))))
    throw new InvalidArgumentError("It must be a whole number above 0.")
  return amount(given)
}

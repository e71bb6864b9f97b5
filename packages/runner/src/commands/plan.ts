// `opencode-todo plan`: has a plan written or completed, asks before its checks are run, and says what each would prove.
import { createInterface } from "node:readline/promises"
import * as Effect from "effect/Effect"
import * as Layer from "effect/Layer"
import { plural } from "#core/display"
import type { FileItem } from "#core/list/item"
import { oneLine, shorten } from "#core/list/plain"
import { realPath } from "#core/paths"
import { hostedAgent } from "../agent/hosted.ts"
import type { FindHost } from "../agent/server.ts"
import { Checks } from "../checks.ts"
import { type Draft, draft } from "../draft.ts"
import { lacksProgram } from "../events.ts"
import { guardProcesses } from "../processes.ts"
import { type Answer, say, watchSignals } from "./terminal.ts"

const TITLE_WIDTH = 48

export const plan = Effect.fn("Command.plan")(function* (
  file: string,
  goal: string | undefined,
  options: { yes?: boolean; timeout: number },
  findHost: FindHost,
) {
  const folder = realPath(process.cwd())
  yield* guardProcesses()
  const interrupted = Effect.map(
    yield* watchSignals,
    (exitCode): Answer => ({ output: "", warnings: ["It was interrupted."], exitCode }),
  )
  const agree = (commands: ReadonlyArray<string>): Effect.Effect<boolean> =>
    Effect.promise((signal) => mayRun(commands, options.yes === true, signal))
  const services = Layer.merge(
    hostedAgent(findHost(folder), folder, () => ""),
    Checks.layer(options.timeout * 1000, folder),
  )
  const drafted = draft({ file, folder, goal, agree, say }).pipe(
    Effect.provide(services),
    Effect.map((result) => answerOf(file, result)),
  )
  return yield* Effect.raceFirst(drafted, interrupted)
}, Effect.scoped)

/** Shows the checks, and asks whether they may be run. Without a terminal, only `--yes` allows that. */
async function mayRun(commands: ReadonlyArray<string>, yes: boolean, signal: AbortSignal): Promise<boolean> {
  say("The plan has these checks, which run as you:")
  for (const command of commands) say(`  $ ${command}`)
  if (yes || !process.stdin.isTTY) return yes
  const terminal = createInterface({ input: process.stdin, output: process.stderr, terminal: false })
  const question = "Run them now, to see what each would prove? [y/N] "
  const answer = await terminal.question(question, { signal }).catch(() => "")
  terminal.close()
  return /^y(es)?$/i.test(answer.trim())
}

function answerOf(file: string, { boxes, results, problems }: Draft): Answer {
  const proofOf = ({ checks }: FileItem): string => {
    const failing = checks.map((command) => results.get(command)).find((result) => result && result.exit !== 0)
    if (failing)
      return `\`${failing.command}\` ${lacksProgram(failing) ? "finds no program" : "fails"} now, so a pass will verify it`
    const untried = checks.find((command) => !results.has(command))
    if (untried) return `\`${untried}\` was not run, which takes your yes or --yes`
    return checks.length > 0
      ? `\`${checks[0]}\` passes already, so it will prove nothing`
      : "It has no check of its own"
  }
  const titles = boxes.map(({ content, parent }) =>
    shorten((parent === undefined ? "" : "  ") + oneLine(content), TITLE_WIDTH),
  )
  const width = Math.max("Item".length, ...titles.map((title) => title.length))
  const table = boxes.map((box, at) => `${titles[at]?.padEnd(width)}  ${oneLine(proofOf(box))}`)
  const next = oneLine(`${file} has ${plural(boxes.length, "open item")}. Read it, and then: opencode-todo run ${file}`)
  const output = ["", `${"Item".padEnd(width)}  What its check would prove`, ...table, "", next].join("\n")
  return { output, warnings: problems, exitCode: problems.length > 0 ? 1 : 0 }
}

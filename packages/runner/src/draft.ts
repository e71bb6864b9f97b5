// `opencode-todo plan`: a session writes a plan for a goal, or adds the checks that a plan lacks. It has no shell and may
// change no other file, and no command that it wrote is run before the user has agreed.
import { existsSync, readFileSync, writeFileSync } from "node:fs"
import * as Effect from "effect/Effect"
import * as Queue from "effect/Queue"
import * as Result from "effect/Result"
import { commandsIn } from "#core/checks/command-line"
import { skippedPhrases } from "#core/display"
import { readChecklist } from "#core/files/checklist-file"
import { type FileItem, isUnreadCheck } from "#core/list/item"
import { realPath } from "#core/paths"
import { explainFile } from "#core/text/files"
import { Agent, type AgentEvent } from "./agent/agent.ts"
import { runChecks } from "./checks.ts"
import { boxesOf, keepAdditions } from "./contract/edits.ts"
import { isRequired, lineage } from "./contract/plan.ts"
import { orFail, refuse } from "./error.ts"
import type { CheckResult } from "./events.ts"
import { loadPlan } from "./plan-file.ts"
import { completePlan, draftPlan, mendPlan, onlyThePlan } from "./prompts.ts"
import { DEFAULTS } from "./state.ts"

export interface DraftRequest {
  readonly file: string
  readonly folder: string
  /** Absent for a plan that exists. */
  readonly goal: string | undefined
  /** Shows the commands, and returns whether they may be run. */
  agree(commands: ReadonlyArray<string>): Effect.Effect<boolean>
  say(text: string): void
}

export interface Draft {
  readonly boxes: ReadonlyArray<FileItem>
  readonly results: ReadonlyMap<string, CheckResult>
  readonly problems: ReadonlyArray<string>
}

const MOST_RETURNS = 2
const ADDED_LINE = /^[\s>*+_-]*(?:verify|check|may change|depends(?: on)?)[*_]* ?:/i

export const draft = Effect.fn("Draft.draft")(function* (request: DraftRequest) {
  const { file, folder, goal, say } = request
  if (goal !== undefined && existsSync(file))
    return yield* refuse(`${file} exists. Name another file, or leave out the goal to have checks added to this one.`)
  if (goal === undefined && !existsSync(file))
    return yield* refuse(`${file} does not exist. To have it written, give the goal: opencode-todo plan ${file} "GOAL"`)
  const original = goal === undefined ? { text: (yield* loadPlan(file)).source } : undefined
  const agent = yield* Agent
  yield* agent.connect((problem) => Effect.sync(() => say(problem ?? "Starting OpenCode")))
  const session = yield* agent.open(`Plan: ${file}`, ["todo", "shell"])
  const results = new Map<string, CheckResult>()
  let text = goal === undefined ? completePlan(file) : draftPlan(file, goal)
  for (let returns = 0; ; returns++) {
    say(returns === 0 ? "The model is studying the project" : "The model is mending the plan")
    const lastWords = yield* takeTurn(session, text, file, original)
    const oldChecks = new Set(boxesOf(original?.text ?? "").flatMap(({ checks }) => checks))
    const isNew = (command: string): boolean => !oldChecks.has(command)
    const read = readChecklist(file)
    const boxes = Result.getOrUndefined(read)?.items ?? []
    const open = boxes.filter((box) => !box.ticked && isRequired(boxes, box))
    const commands = [...new Set(open.flatMap(({ checks }) => checks))]
    const broken = commands.filter((command) => commandsIn(command, folder) === undefined)
    const unchecked = open.filter(
      (box) =>
        goal !== undefined &&
        !boxes.some(
          (other) =>
            other.checks.length > 0 && (lineage(boxes, other).includes(box) || lineage(boxes, box).includes(other)),
        ),
    )
    const malformed = [
      ...(Result.isFailure(read) ? [explainFile(file, read.failure)] : []),
      ...skippedPhrases(
        Result.getOrUndefined(read)?.skipped.filter(
          (line) => goal !== undefined && (isUnreadCheck(line) || /Dependency$/.test(line.reason)),
        ) ?? [],
      ),
      ...broken.filter(isNew).map((command) => `\`${command}\` is not a valid shell command.`),
      ...unchecked.map(({ content }) => `"${content}" has no check.`),
    ]
    const isLast = returns === MOST_RETURNS
    const untried =
      malformed.length > 0 && !isLast ? [] : commands.filter((one) => !results.has(one) && !broken.includes(one))
    const isRefused = untried.length > 0 && !(yield* request.agree(untried))
    for (const result of yield* runChecks(isRefused ? [] : untried, folder)) results.set(result.command, result)
    const passing = commands.filter((command) => isNew(command) && results.get(command)?.exit === 0)
    const problems = [
      ...malformed,
      ...passing.map((command) => `\`${command}\` passes before any work, so it proves nothing.`),
    ]
    if (isLast && Result.isFailure(read))
      return yield* refuse(
        `The model wrote no plan: ${problems[0]}${lastWords && ` It says: ${lastWords.slice(-400)}`}`,
      )
    if (problems.length === 0 || isLast || isRefused) return { boxes: open, results, problems } satisfies Draft
    for (const problem of problems) say(`  ${problem}`)
    text = mendPlan(file, problems)
  }
})

/** Returns the model's last words. After each of its edits, an existing plan gets back every line that it had. */
const takeTurn = Effect.fnUntraced(function* (
  session: string,
  text: string,
  file: string,
  original: { text: string } | undefined,
) {
  const queue = yield* Queue.unbounded<AgentEvent>()
  const edits = new Set<string>()
  const present = (): string => (existsSync(file) ? readFileSync(file, "utf8") : "")
  let left = present()
  const keepLines = orFail(`${file} cannot be written`, () => {
    if (!original || edits.size === 0) return
    left = keepAdditions(original.text, present(), (line) => ADDED_LINE.test(line))
    if (left !== present()) writeFileSync(file, left)
  })
  yield* Effect.addFinalizer(() => Effect.ignore(keepLines))
  yield* (yield* Agent).prompt({ session, text }, (event) => Queue.offerUnsafe(queue, event))
  const silence = () => refuse(`No reply has come for ${DEFAULTS.silenceMinutes} minutes.`)
  let lastWords = ""
  for (let steps = 0; steps < DEFAULTS.steps; ) {
    const event = yield* Effect.timeoutOrElse(Queue.take(queue), {
      duration: DEFAULTS.silenceMinutes * 60_000,
      orElse: silence,
    })
    if (event.type === "call") {
      const isAllowed = event.files?.length && event.files.every((path) => realPath(path) === realPath(file))
      // The user has edited the plan meanwhile.
      if (original && edits.size === 0 && present() !== left) original.text = present()
      if (isAllowed) edits.add(event.id)
      event.answer(isAllowed ? {} : { refusal: onlyThePlan(file) })
    }
    if (event.type === "result" && edits.has(event.id)) yield* Effect.map(keepLines, () => edits.delete(event.id))
    if (event.type === "step") steps++
    if (event.type === "said") lastWords = event.text
    if (event.type === "question") return yield* refuse(`The model asks: ${event.text} Put the answer into the goal.`)
    if (event.type === "lost") return yield* refuse(event.error.message)
    if (event.type === "idle") return event.failure ? yield* refuse(event.failure.message) : lastWords
  }
  return lastWords
}, Effect.scoped)

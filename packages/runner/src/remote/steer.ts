// What an interface does to a run that another process may be working on: show its commands, stop it, and answer it.
import { resolve } from "node:path"
import * as Effect from "effect/Effect"
import { writeSource } from "#core/files/checklist-file"
import type { RunPreview } from "#core/host/view"
import { oneLine } from "#core/list/plain"
import { applySplices, SourceLines } from "#core/markdown/splices"
import { planOf } from "../contract/plan.ts"
import { orFail, refuse } from "../error.ts"
import { loadPlan, orExplain, planPath } from "../plan-file.ts"
import type { FoundRun } from "./find-run.ts"
import { jobsWithQuestions } from "./find-run.ts"

export const previewOf = Effect.fnUntraced(function* (directory: string, file: string) {
  const { source, items } = yield* loadPlan(resolve(directory, file), file)
  const { jobs } = planOf(source, [], [], undefined)
  const openItems = jobs.filter(({ boxes }) => boxes.some(({ ticked }) => !ticked)).length
  return { file, openItems, commands: [...new Set(items.flatMap(({ checks }) => checks))] } satisfies RunPreview
})

export const stopRun = Effect.fnUntraced(function* (found: FoundRun | undefined) {
  const pid = found?.pid
  if (pid === undefined) return yield* refuse("There is no run to stop.")
  yield* orFail("The run cannot be stopped", () => process.kill(pid, "SIGINT"))
})

/** A run in a worktree reads its own copy of the plan, so that is where the answer goes. */
export const writeAnswer = Effect.fnUntraced(function* (
  found: FoundRun | undefined,
  text: string,
  seen: string | undefined,
) {
  const { state, view } = found ?? {}
  if (!state || !view?.questions.length) return yield* refuse("There is no question to answer.")
  if (oneLine(text) === "") return yield* refuse("Type your answer after /todos answer.")
  const plan = yield* loadPlan(planPath(state), view.file)
  const job = jobsWithQuestions(plan.source, state).find(({ openQuestion = "" }) => oneLine(openQuestion) === seen)
  const box = job?.boxes.findLast(({ details }) => /question/i.test(details))
  if (!box) return yield* refuse("The question has changed. Read it, and answer again.")
  const lines = new SourceLines(plan.source)
  const line = `${lines.below(lines.prefixOf(box))}answer: ${oneLine(text)}`
  const source = applySplices(plan.source, [lines.insertAfter(box.lastLine, [line])])
  yield* orExplain(view.file, writeSource(planPath(state), plan, source))
})

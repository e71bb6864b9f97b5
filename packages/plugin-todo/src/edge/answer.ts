// Answers to the user's interfaces.

import { existsSync } from "node:fs"
import { resolve } from "node:path"
import * as Effect from "effect/Effect"
import * as Result from "effect/Result"
import * as Schema from "effect/Schema"
import { Surfaces } from "#core/loop/surfaces"
import { answerQuestion } from "#core/user/actions"
import { Question } from "#core/user/question"
import { linkTo } from "#runner/link"
import type { Answer } from "../protocol.ts"
import type { Edge } from "./edge.ts"
import { launches } from "./launch.ts"

export async function answer(edge: Edge, asked: unknown): Promise<Answer> {
  const { hud } = edge.options
  const outcome = await edge.attempt(
    Effect.gen(function* () {
      const question = yield* Schema.decodeUnknownEffect(Question)(asked)
      yield* (yield* Surfaces).noteInterface(question.session)
      const problem = question.session === undefined && !question.find && edge.optionsProblem
      return { ...(problem && { problem }), ...(hud && (yield* answerWithRun(edge, question))) }
    }),
  )
  return Result.isSuccess(outcome) ? { hud, ...outcome.success } : { hud, problem: outcome.failure.message }
}

/** The runner's modules are loaded only once there is a run to show or to start. */
const answerWithRun = Effect.fnUntraced(function* (edge: Edge, question: Question) {
  const { session, run: request } = question
  const preview =
    request && (yield* (yield* Effect.promise(() => import("./run-requests.ts"))).carryOut(edge, question, request))
  const shown = { ...(yield* answerQuestion(question)), ...(preview && { preview }) }
  const { list, file } = shown
  if (!list || !mayHaveRun(edge.directory, session, file)) return shown
  const { findRun } = yield* Effect.promise(() => import("./run-view.ts"))
  const run = (yield* findRun(edge.directory, session, { list, file }))?.view
  return { ...shown, ...(run && { run }) }
})

function mayHaveRun(directory: string, session: string | undefined, file: string | undefined): boolean {
  if (session === undefined) return existsSync(linkTo(directory, "latest"))
  const hasJournal = (kind: "plan" | "worktree"): boolean =>
    file !== undefined && existsSync(linkTo(resolve(directory, file), kind))
  return launches.has(session) || hasJournal("plan") || hasJournal("worktree")
}

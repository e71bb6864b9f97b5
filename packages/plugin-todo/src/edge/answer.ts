// Answers the questions of the user's interfaces. The runner's modules are loaded only once a run may be involved.
import { existsSync } from "node:fs"
import * as Effect from "effect/Effect"
import * as Result from "effect/Result"
import * as Schema from "effect/Schema"
import { Surfaces } from "#core/loop/surfaces"
import { answerQuestion, Question } from "#core/user/actions"
import { runsFolder } from "#runner/link"
import type { Answer } from "../protocol.ts"
import type { Edge } from "./edge.ts"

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
  return { hud, sentAt: Date.now(), ...Result.getOrElse(outcome, ({ message }) => ({ problem: message })) }
}

const answerWithRun = Effect.fnUntraced(function* (edge: Edge, question: Question) {
  const { session, run: request } = question
  const preview =
    request && (yield* (yield* Effect.promise(() => import("./run-requests.ts"))).carryOut(edge, question, request))
  const shown = { ...(yield* answerQuestion(question)), ...(preview && { preview }) }
  const { list, file } = shown
  // Someone who has never started a run does not wait for the runner's modules.
  if (!list || !existsSync(runsFolder())) return shown
  const { findRun } = yield* Effect.promise(() => import("#runner/remote/find-run"))
  const run = (yield* findRun(edge.directory, session, { list, file }))?.view
  return { ...shown, ...(run && { run }) }
})

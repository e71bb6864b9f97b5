// Answers to the user's interfaces.

import * as Effect from "effect/Effect"
import * as Result from "effect/Result"
import * as Schema from "effect/Schema"
import { Surfaces } from "#core/loop/surfaces"
import { answerQuestion } from "#core/user/actions"
import { Question } from "#core/user/question"
import type { Answer } from "../protocol.ts"
import type { Edge } from "./edge.ts"

export async function answer(edge: Edge, asked: unknown): Promise<Answer> {
  const { hud } = edge.options
  const outcome = await edge.attempt(
    Effect.gen(function* () {
      const question = yield* Schema.decodeUnknownEffect(Question)(asked)
      yield* (yield* Surfaces).noteInterface(question.session)
      const problem = question.session === undefined && !question.find && edge.optionsProblem
      return { ...(problem && { problem }), ...(hud && (yield* answerQuestion(question))) }
    }),
  )
  return Result.isSuccess(outcome) ? { hud, ...outcome.success } : { hud, problem: outcome.failure.message }
}

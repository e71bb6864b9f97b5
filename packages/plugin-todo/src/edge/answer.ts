// Answers to the terminal interface.
import * as Effect from "effect/Effect"
import * as Result from "effect/Result"
import * as Schema from "effect/Schema"
import { Lists } from "#core/session/lists"
import { Surfaces } from "#core/session/surfaces"
import type { Answer } from "../protocol.ts"
import type { Edge } from "./edge.ts"
import { Question } from "./question.ts"

const decode = Schema.decodeUnknownEffect(Question)

export async function answer(edge: Edge, asked: unknown): Promise<Answer> {
  const { hud } = edge.options
  const outcome = await edge.attempt(Effect.flatMap(decode(asked), (question) => reply(edge, question)))
  return Result.isSuccess(outcome) ? { hud, ...outcome.success } : { hud, problem: outcome.failure.message }
}

const reply = Effect.fn("answer")(function* (edge: Edge, { session, undoneAt, undoneFrom, edit }: Question) {
  const lists = yield* Lists
  const surfaces = yield* Surfaces
  surfaces.noteInterface(session)
  if (!session) return edge.optionsProblem ? { problem: edge.optionsProblem } : {}
  if (!edge.options.hud) return {}
  const undo = undoneAt === undefined ? undefined : { time: undoneAt, message: undoneFrom }
  if (edit) return { list: (yield* lists.applyUserEdit(session, edit, undo)).items }
  return yield* lists.read(session, undo).pipe(
    Effect.map(({ items }) => ({ list: items })),
    Effect.catchTags({
      // An interface may show a new session before the host has stored it.
      HostError: () => Effect.succeed({}),
      // The interface asks at every idle, and the user is to be told only once.
      StoreError: ({ message }) =>
        Effect.as(
          Effect.sync(() => edge.report(message)),
          {},
        ),
    }),
  )
})

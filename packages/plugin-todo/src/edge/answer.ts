// Answers to the terminal interface.
import * as Effect from "effect/Effect"
import * as Result from "effect/Result"
import * as Schema from "effect/Schema"
import { findChecklists } from "#core/files/find"
import type { View } from "#core/journal/lists"
import { Surfaces } from "#core/loop/surfaces"
import { UserActions } from "#core/user/actions"
import type { Answer } from "../protocol.ts"
import type { Edge } from "./edge.ts"
import { Question } from "./question.ts"

const decode = Schema.decodeUnknownEffect(Question)

export async function answer(edge: Edge, asked: unknown): Promise<Answer> {
  const { hud } = edge.options
  const outcome = await edge.attempt(Effect.flatMap(decode(asked), (question) => reply(edge, question)))
  return Result.isSuccess(outcome) ? { hud, ...outcome.success } : { hud, problem: outcome.failure.message }
}

const reply = Effect.fn("answer")(function* (edge: Edge, question: Question) {
  const { session, undoneAt, undoneFrom, edit, find, exportTo } = question
  const actions = yield* UserActions
  const surfaces = yield* Surfaces
  surfaces.noteInterface(session)
  const greeting = session === undefined && !find && edge.optionsProblem ? { problem: edge.optionsProblem } : {}
  if (!edge.options.hud) return greeting
  const undo = undoneAt === undefined ? undefined : { time: undoneAt, message: undoneFrom }
  const shown = session === undefined ? undefined : { session, undo }

  if (shown && edit) {
    const { remark, ...view } = yield* actions.edit(shown, edit)
    return remark ? { ...view, problem: remark } : view
  }
  const view: Partial<View> = yield* Effect.catchTags(actions.view(shown), {
    // An interface may show a new session before the host has stored it.
    HostError: () => Effect.succeed({}),
    // The interface asks at every idle, and the user is to be told only once.
    StoreError: ({ message }) =>
      Effect.as(
        Effect.sync(() => edge.report(message)),
        {},
      ),
  })
  return {
    ...greeting,
    ...view,
    ...(find === "offers" && { offers: yield* actions.offers(shown) }),
    ...(find === "checklists" && { checklists: yield* Effect.promise(() => findChecklists(edge.directory)) }),
    ...(shown && exportTo && { exported: yield* actions.exportTo(shown, exportTo.file, exportTo.overwrite) }),
  }
})

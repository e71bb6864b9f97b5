// Takes a model's call from its input to its result. This file reads and writes, and `evaluate.ts` has the rules.

import * as Effect from "effect/Effect"
import { editList } from "../edit/edit-list.ts"
import type { Consent } from "../files/access.ts"
import { skippedIn } from "../files/linked-files.ts"
import { takeProblemForModel } from "../files/problems.ts"
import type { FileAccess } from "../host/host.ts"
import { enqueue, perSession } from "../host/memory.ts"
import type { CallPosition } from "../host/turn.ts"
import { turnOf } from "../host/turn.ts"
import { isLoad, type Request, repair } from "../input/repair.ts"
import { countRewrites, syncIfInDoubt } from "../journal/timeline.ts"
import type { List } from "../list/item.ts"
import { completedWithoutWork } from "../list/progress.ts"
import { same } from "../list/same.ts"
import { readResumable, toOffer } from "../plans/shelf.ts"
import type { CallMetadata } from "../storage/snapshot.ts"
import { toMetadata } from "../storage/snapshot.ts"
import { remarks } from "../text/results.ts"
import { skippedLines } from "../text/skipped.ts"
import { ToolName } from "../text/tools.ts"
import { describeCall, evaluateCall } from "./evaluate.ts"
import { meaningOf, nameWaitingPlan, prepareLoad, resumeIfRestated } from "./load.ts"

export interface Call extends CallPosition {
  readonly tool: ToolName
  readonly input: unknown
  /**
   * The user's answers so far. Without one, a call that needs it fails with `PermissionNeeded`, and can be made again.
   */
  readonly consent?: Partial<Record<FileAccess["action"], Consent>>
}

export interface Applied {
  readonly list: List
  /** The result for the model, and the metadata to store with it. */
  readonly output: string
  readonly metadata: CallMetadata
  /** The call did more than ask to see the list. */
  readonly isEdit: boolean
}

interface State {
  /** Requests since the user last wrote, counted until the model's first call. */
  steps?: number | undefined
  /** The model's last call, how often in a row it has been made, and whether a request has been sent since. */
  last?: { readonly edit: Request; readonly count: number; readonly isAnswered?: true } | undefined
  /**
   * The list in the last call's metadata. The next call may store a patch on it, unless earlier messages have changed
   * since.
   */
  stored?: { readonly list: List; readonly rewrites: number }
}

export const callHistoryOf = perSession((): State => ({}), {
  prompt: (state) => {
    state.steps = 0
  },
  step: (state) => {
    if (state.steps !== undefined) state.steps++
    state.last = state.last && !state.last.isAnswered ? { ...state.last, isAnswered: true } : undefined
  },
})

/** A session's calls apply in the order in which they arrive here. */
export const applyCall = Effect.fn("applyCall")(
  function* (call: Call) {
    const { session, message, consent } = call
    const state = yield* callHistoryOf(session)
    const { lastStep, actions, isAssigned = false } = yield* turnOf(session)
    const { edit: said, ...repaired } = yield* Effect.fromResult(repair(call.tool, call.input))
    const edit = yield* meaningOf(session, said)
    yield* resumeIfRestated(call, edit)
    const load = isLoad(edit) ? yield* prepareLoad(session, edit, consent?.read ?? "ask") : undefined
    const last = { edit, count: state.last && same(state.last.edit, edit) ? state.last.count + 1 : 1 }
    const facts = {
      planning: lastStep?.planning === true,
      tools: lastStep?.tools ?? ToolName.literals,
      repeats: last.count,
    }
    const { before, proposed, list, notSaved } = yield* editList(
      session,
      { author: "model", call, anchor: { message }, consent: consent?.edit },
      (before, { concurrentEdits }) =>
        evaluateCall(before, { ...repaired, edit }, { ...facts, concurrentEdits, loaded: load?.(before) }),
    ).pipe(Effect.tapErrorTag("Refusal", () => Effect.sync(() => Object.assign(state, { last }))))

    const looksForWork = edit.action === "list" && list.items.length === 0
    const [offer] = looksForWork ? (yield* readResumable(yield* syncIfInDoubt(session))).map(toOffer) : []
    // Question a tick without work only on the turn's first move. Later, the item may have needed only reading, or been
    // done along with another.
    const isFirstMove = state.steps === 1 && actions.length === 0 && !load
    const unearned = isFirstMove ? completedWithoutWork(before.items, list.items) : []
    const lines = [
      describeCall(before, proposed, list, isAssigned),
      unearned.length > 0 && remarks.noWork(unearned),
      ...skippedLines(load ? yield* skippedIn(session, list.file) : []),
      notSaved && remarks.onlyFileSaved(list, notSaved.message),
      yield* takeProblemForModel(session, list),
      !notSaved && (yield* nameWaitingPlan(session, before, list)),
      offer && remarks.resumable(offer.open, offer.first),
    ]
    const rewrites = yield* countRewrites(session)
    const metadata = toMetadata(list, state.stored?.rewrites === rewrites ? state.stored.list : undefined)
    Object.assign(state, { last, steps: undefined, stored: { list, rewrites } })
    return { list, output: lines.filter(Boolean).join("\n"), metadata, isEdit: edit.action !== "list" }
  },
  (work, { session }) => enqueue(session, work),
)

// Reading and editing a session's list, for the model and for the user. The rules are in `commit.ts` and `list/`.
import * as Context from "effect/Context"
import * as Effect from "effect/Effect"
import * as Layer from "effect/Layer"
import * as Result from "effect/Result"
import { withinLimit } from "../input/fields.ts"
import { Refusal, refusable } from "../input/refusal.ts"
import { repair } from "../input/repair.ts"
import type { List } from "../list/item.ts"
import { applyUserEdit, type UserEdit } from "../list/user-edit.ts"
import { type Snapshot, snapshot } from "../storage/snapshot.ts"
import { Store } from "../storage/store.ts"
import { explain } from "../text.ts"
import type { ToolName } from "../tools.ts"
import { commitCall, countRepeats } from "./commit.ts"
import { type Fault, retryOnConflict } from "./faults.ts"
import { Host } from "./host.ts"
import { currentEntry, rankAbove, unreportedEdits } from "./journal.ts"
import { SessionStates } from "./state.ts"
import { Timeline } from "./timeline.ts"
import { type StagedUndo, visibleDuring } from "./undo.ts"

export interface Call {
  readonly session: string
  /** The assistant message that made the call. Call ids are no key: some providers repeat them. */
  readonly message: string
  readonly tool: ToolName
  readonly input: unknown
}

export interface Applied {
  readonly list: List
  /** The result for the model, and the metadata to store with it. */
  readonly output: string
  readonly metadata: Snapshot
}

export class Lists extends Context.Service<
  Lists,
  {
    /** A session's calls apply in the order in which they arrive here. */
    applyCall(call: Call): Effect.Effect<Applied, Refusal | Fault>
    applyUserEdit(session: string, edit: UserEdit, undo?: StagedUndo): Effect.Effect<List, Refusal | Fault>
    read(session: string, undo?: StagedUndo): Effect.Effect<List, Fault>
  }
>()("opencode-plugin-todo/Lists") {
  static readonly layer = Layer.effect(
    Lists,
    Effect.gen(function* () {
      const host = yield* Host
      const store = yield* Store
      const states = yield* SessionStates
      const timeline = yield* Timeline

      const applyCall = Effect.fn("Lists.applyCall")(function* ({ session, message, tool, input }: Call) {
        const state = states.of(session)
        const repaired = yield* Effect.fromResult(repair(tool, input))
        const journal = yield* timeline.syncIfInDoubt(session)
        const current = currentEntry(journal)
        state.repeats = countRepeats(state.repeats, repaired.edit, message)
        const { list, output } = yield* Effect.fromResult(
          commitCall(yield* timeline.readList(session, current), repaired, {
            planning: state.lastStep?.planning === true,
            meanwhile: yield* timeline.readEdits(session, unreportedEdits(journal)),
            repeats: state.repeats.count,
          }),
        )
        // A reply's calls are undone together, so the list after its last call is the only one to keep.
        const superseded = current?.author === "model" && current.anchor?.message === message
        yield* store.write(session, {
          basis: journal,
          drop: superseded ? [current] : [],
          add: [{ kind: "list", author: "model", rank: rankAbove(journal, current), anchor: { message }, list }],
        })
        const metadata = snapshot(list, state.lastSnapshot)
        state.lastSnapshot = list
        host.publish(session, list)
        return { list, output, metadata }
      }, retryOnConflict)

      const edit = Effect.fn("Lists.applyUserEdit")(function* (session: string, edit: UserEdit, undo?: StagedUndo) {
        if ("content" in edit) yield* Effect.fromResult(refusable(() => withinLimit(edit.content, "content")))
        const { journal, transcript } = yield* timeline.sync(session)
        yield* host.markAsOrigin(session)
        const visible = visibleDuring(undo, journal, transcript)
        const current = currentEntry(visible.journal)
        const before = yield* timeline.readList(session, current)
        const list = yield* applyUserEdit(before, edit).pipe(
          Result.mapError((problem) => new Refusal({ message: explain(problem, before.items) })),
          Effect.fromResult,
        )
        // The edit belongs to the reply that it follows, so that undoing the reply takes it back.
        const anchor = visible.lastReply ?? current?.anchor
        yield* store.write(session, {
          basis: journal,
          add: [{ kind: "list", author: "user", rank: rankAbove(journal, current), anchor, list }],
        })
        if (undo) states.of(session).synced = false
        host.publish(session, list)
        return list
      }, retryOnConflict)

      const read = Effect.fnUntraced(function* (session: string, undo?: StagedUndo) {
        if (!undo) return yield* timeline.readList(session, currentEntry(yield* timeline.syncIfInDoubt(session)))
        const { journal, transcript } = yield* timeline.sync(session)
        // Whatever follows a staged undo changes the transcript, and may do so without a step.
        states.of(session).synced = false
        return yield* timeline.readList(session, currentEntry(visibleDuring(undo, journal, transcript).journal))
      })

      return Lists.of({
        applyCall: (call) => states.of(call.session).inTurn(applyCall(call)),
        applyUserEdit: (session, change, undo) => states.of(session).inTurn(edit(session, change, undo)),
        read,
      })
    }),
  )
}

// A model's call, from its input to its result. The rules are in `commit.ts`; this reads and writes around them.

import * as Context from "effect/Context"
import * as Effect from "effect/Effect"
import * as Layer from "effect/Layer"
import * as Result from "effect/Result"
import { Claims } from "../checks/claims.ts"
import { changesFor } from "../edit/transition.ts"
import type { Consent, PermissionNeeded } from "../files/access.ts"
import { FileJournal } from "../files/file-journal.ts"
import { LinkedFiles } from "../files/linked-files.ts"
import { type Fault, retryOnConflict } from "../host/faults.ts"
import type { FileAccess } from "../host/host.ts"
import { SessionStates } from "../host/state.ts"
import { Refusal } from "../input/refusal.ts"
import { type Request, repair } from "../input/repair.ts"
import { currentEntry, unreportedEdits } from "../journal/journal.ts"
import { Lists, toOffer } from "../journal/lists.ts"
import { Timeline } from "../journal/timeline.ts"
import type { List } from "../list/item.ts"
import { hasUnwrittenTick } from "../list/linked.ts"
import { Records } from "../records/records.ts"
import type { Journal } from "../storage/entry.ts"
import { type Snapshot, snapshot } from "../storage/snapshot.ts"
import { refused } from "../text/refusals.ts"
import { remarks } from "../text/results.ts"
import { ToolName } from "../text/tools.ts"
import { countRepeats, evaluateCall } from "./evaluate.ts"

export interface Call {
  readonly session: string
  /** The assistant message that made the call. Call ids are no key: some providers repeat them. */
  readonly message: string
  readonly tool: ToolName
  readonly input: unknown
  /** An earlier call of the same step may have changed files, so no check stands as passed until the step has ended. */
  readonly followsAction?: boolean
  /** The user's answers so far. Without one, a call that needs it fails with `PermissionNeeded`, and can be made again. */
  readonly consent?: Partial<Record<FileAccess["action"], Consent>>
}

export interface Applied {
  readonly list: List
  /** The result for the model, and the metadata to store with it. */
  readonly output: string
  readonly metadata: Snapshot
}

export class ModelCalls extends Context.Service<
  ModelCalls,
  /** A session's calls apply in the order in which they arrive here. */
  { apply(call: Call): Effect.Effect<Applied, Refusal | PermissionNeeded | Fault> }
>()("opencode-plugin-todo/ModelCalls") {
  static readonly layer = Layer.effect(
    ModelCalls,
    Effect.gen(function* () {
      const states = yield* SessionStates
      const lists = yield* Lists
      const timeline = yield* Timeline
      const linkedFiles = yield* LinkedFiles
      const fileJournal = yield* FileJournal
      const records = yield* Records
      const claims = yield* Claims

      const load = Effect.fnUntraced(function* ({ session, consent }: Call, edit: Request, journal: Journal) {
        if (edit.action === "resume") return (yield* lists.readResumable(journal))[0]?.list
        if (edit.action !== "link") return undefined
        const linking = linkedFiles.link(session, edit.file, yield* lists.current(journal), consent?.read ?? "ask")
        return yield* Effect.catchTag(linking, "Refusal", ({ message }) =>
          Effect.fail(new Refusal({ message: refused(message, "link") })),
        )
      })

      /** Lines for the end of a result that do not follow from the call itself. */
      const remarksOn = Effect.fnUntraced(function* (session: string, edit: Request, list: List, journal: Journal) {
        const lines: Array<string> = []
        const { fileProblem } = states.of(session)
        if (fileProblem && fileProblem.file === list.file && !fileProblem.toldModel) {
          lines.push(fileProblem.text)
          fileProblem.toldModel = true
        }
        const [saved] = edit.action === "list" && list.items.length === 0 ? yield* lists.readResumable(journal) : []
        const offer = saved && toOffer(saved)
        return offer ? [...lines, remarks.resumable(offer.open, offer.first)] : lines
      })

      const apply = Effect.fn("ModelCalls.apply")(function* (call: Call) {
        const { session, message } = call
        const state = states.of(session)
        const repaired = yield* Effect.fromResult(repair(call.tool, call.input))
        const anchor = { message }
        const synced = yield* timeline.syncIfInDoubt(session)
        const isFirstOfReply = state.evidence?.reply !== message
        const recorded = isFirstOfReply ? yield* records.catchUp(session, synced) : synced
        const journal = yield* fileJournal.recordOutsideEdit(session, recorded, anchor)
        const before = yield* lists.current(journal)
        const evidence = yield* claims.evidenceBefore(session, message, before)
        const loaded = yield* load(call, repaired.edit, journal)
        const repeats = countRepeats(state.repeats, repaired.edit, message)
        const outcome = evaluateCall(before, repaired, {
          planning: state.lastStep?.planning === true,
          tools: state.lastStep?.tools ?? ToolName.literals,
          meanwhile: yield* lists.readEdits(unreportedEdits(journal)),
          repeats: repeats.count,
          evidence: call.followsAction ? { ...evidence, passing: new Set() } : evidence,
          loaded: loaded && linkedFiles.follow(session, loaded),
        })
        if (Result.isFailure(outcome)) state.repeats = repeats
        const { setsAside, output, list: committed } = yield* Effect.fromResult(outcome)

        // The user is asked about a tick when it is made, and not again at every later call.
        const isNewTick = committed.items.filter(hasUnwrittenTick).length > before.items.filter(hasUnwrittenTick).length
        const list = yield* linkedFiles.tick(session, committed, call.consent?.edit ?? (isNewTick ? "ask" : "no"))
        const lines = yield* remarksOn(session, repaired.edit, list, journal)
        const by = { author: "model", anchor } as const
        yield* lists.write(
          session,
          changesFor(journal, { entry: currentEntry(journal), list: before }, { list, setsAside, loaded }, by),
        )
        const metadata = snapshot(list, state.lastSnapshot)
        Object.assign(state, { repeats, lastSnapshot: list, didWork: state.didWork || repaired.edit.action !== "list" })
        return { list, output: [output, ...lines].join("\n"), metadata }
      }, retryOnConflict)

      return ModelCalls.of({ apply: (call) => states.of(call.session).inTurn(apply(call)) })
    }),
  )
}

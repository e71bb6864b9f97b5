// Stores the successful runs of checks. A pass is a journal entry, so it survives a restart and follows undo and fork.
// A pass outside git, or one whose fingerprint is too large, is kept only in memory: if it is lost, the check runs
// again.
import * as Effect from "effect/Effect"
import * as Option from "effect/Option"
import * as Schema from "effect/Schema"
import type { Task } from "../host/faults.ts"
import { enqueue, perSession } from "../host/memory.ts"
import type { CallPosition } from "../host/turn.ts"
import type { Entry, Journal } from "../storage/entry.ts"
import { Store } from "../storage/store.ts"
import { Fingerprint } from "./fingerprint.ts"

/** About 1,500 uncommitted files. */
const MOST_CHARACTERS_STORED = 250_000

const StoredPass = Schema.Struct({
  check: Schema.String,
  /** The project's folder, or its counterpart in another worktree. */
  folder: Schema.String,
  /** How the run left the repository. */
  fingerprint: Fingerprint,
})
const decodePass = Schema.decodeUnknownOption(Schema.fromJsonString(StoredPass))

export interface Pass extends Omit<typeof StoredPass.Type, "fingerprint"> {
  /** Absent outside git. */
  readonly fingerprint: Fingerprint | undefined
  /** Set outside git, once a command, an edit or a prompt may have changed files. */
  inDoubt?: boolean
  readonly entry?: Entry
}

const doubt = (unstored: ReadonlySet<Pass>): void => {
  for (const pass of unstored) pass.inDoubt = !pass.fingerprint
}
export const unstoredPassesOf = perSession(() => new Set<Pass>(), { prompt: doubt })

export const doubtPassesOutsideGit = (session: string): Task<void, never> =>
  Effect.map(unstoredPassesOf(session), doubt)

export const hasPasses = Effect.fnUntraced(function* (session: string, journal: Journal) {
  return (yield* unstoredPassesOf(session)).size > 0 || journal.some(({ kind }) => kind === "pass")
})

export const readPasses = Effect.fnUntraced(function* (session: string, journal: Journal) {
  const stored = journal.flatMap(
    (entry): ReadonlyArray<Pass> =>
      entry.kind === "pass" ? Option.toArray(decodePass(entry.text)).map((pass) => ({ ...pass, entry })) : [],
  )
  return [...stored, ...(yield* unstoredPassesOf(session))]
})

export const forgetPasses = Effect.fnUntraced(function* (session: string, passes: ReadonlyArray<Pass>) {
  for (const pass of passes) (yield* unstoredPassesOf(session)).delete(pass)
  const drop = passes.flatMap(({ entry }) => entry ?? [])
  if (drop.length > 0) yield* enqueue(session, (yield* Store).write(session, { drop }))
})

export const keepPass = Effect.fnUntraced(function* ({ session, message }: CallPosition, pass: Pass) {
  const text = JSON.stringify(pass)
  if (!pass.fingerprint || text.length > MOST_CHARACTERS_STORED) (yield* unstoredPassesOf(session)).add(pass)
  else yield* enqueue(session, (yield* Store).write(session, { add: [{ kind: "pass", anchor: { message }, text }] }))
})

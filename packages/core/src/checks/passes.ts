// A pass is a successful run of a check, and a claim is a tick that waits for one. This file stores the passes, finds
// out which of them are still valid, and explains to the model why a run did not count.
import { resolve } from "node:path"
import * as Effect from "effect/Effect"
import * as Option from "effect/Option"
import * as Schema from "effect/Schema"
import type { Task } from "../host/faults.ts"
import { Host, type Message } from "../host/host.ts"
import { type CallPosition, enqueue, perSession, turnOf } from "../host/memory.ts"
import type { Item, List } from "../list/item.ts"
import { asOneLine, closeClaims, type Evidence, isClaimed } from "../list/progress.ts"
import { same } from "../list/same.ts"
import { pathInside, realPath } from "../paths.ts"
import type { Entry, Journal } from "../storage/entry.ts"
import { Store } from "../storage/store.ts"
import { type NearMiss, nearMisses } from "../text/checks.ts"
import { type Checkout, type Checkouts, changesSince, checkoutsOf, Fingerprint } from "./fingerprint.ts"
import { asCommandLine } from "./script.ts"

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

const markInDoubt = (unstored: ReadonlySet<Pass>): void => {
  for (const pass of unstored) pass.inDoubt = !pass.fingerprint
}

/** The passes that `keepPass` could not store. If one is lost, the check runs again. */
export const unstoredPassesOf = perSession(() => new Set<Pass>(), { prompt: markInDoubt })

export const doubtPassesOutsideGit = (session: string): Task<void, never> =>
  Effect.map(unstoredPassesOf(session), markInDoubt)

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

/** Stores a pass in the journal, where it follows a restart, undo and fork, unless it is outside git or too large. */
export const keepPass = Effect.fnUntraced(function* ({ session, message }: CallPosition, pass: Pass) {
  const text = JSON.stringify(pass)
  if (!pass.fingerprint || text.length > MOST_CHARACTERS_STORED) (yield* unstoredPassesOf(session)).add(pass)
  else yield* enqueue(session, (yield* Store).write(session, { add: [{ kind: "pass", anchor: { message }, text }] }))
  yield* dropNearMiss(session, pass.check)
})

export const NO_PASSES: Evidence["passing"] = new Set()

/** Whether the stored passes would close a claim, if no file has changed since. This does not ask git. */
export const mayCloseClaim = Effect.fnUntraced(function* (session: string, journal: Journal, { items }: List) {
  if (!items.some(isClaimed)) return false
  const passing = new Set((yield* readPasses(session, journal)).map(({ check }) => check))
  return !same(closeClaims(items, { passing, finalCheck: undefined }), items)
})

/**
 * Returns the passes that are still valid for this list's claims. An outdated pass is deleted, and explained to the
 * model if a claim needed it. No pass is valid while an earlier call of the same step may still be changing files.
 */
export const validPasses = Effect.fnUntraced(function* (
  session: string,
  journal: Journal,
  list: List,
  call?: CallPosition,
) {
  const { directory } = yield* Host
  const { actions } = yield* turnOf(session)
  const followsAction = actions.some(({ message, position }) => message === call?.message && position < call.position)
  if (followsAction || !(yield* mayCloseClaim(session, journal, list))) return NO_PASSES

  const checkouts = yield* Effect.promise(() => checkoutsOf(directory))
  const folderFor = (item: Item): string => folderOf(item, list, checkouts)
  const valid = new Set<Pass>()
  for (const pass of yield* readPasses(session, journal)) {
    const waiting = list.items.filter((item) => isClaimed(item) && item.awaits?.includes(pass.check))
    const [first] = waiting
    const miss: NearMiss | undefined =
      first && !waiting.map(folderFor).includes(pass.folder)
        ? { why: "otherFolder", folder: folderFor(first) }
        : yield* Effect.promise(() => whyOutdated(pass, linkedPath(directory, list)))
    if (miss) yield* forgetPasses(session, [pass])
    else valid.add(pass)
    if (miss && first?.awaits) yield* noteNearMiss(session, pass.check, { ...miss, line: asOneLine(first.awaits) })
  }
  for (const { check } of valid) yield* dropNearMiss(session, check)
  const has = (check: string, item: Item): boolean =>
    valid.values().some((pass) => pass.check === check && pass.folder === folderFor(item))
  return { has }
})

async function whyOutdated({ fingerprint, inDoubt }: Pass, linked: string | undefined): Promise<NearMiss | undefined> {
  if (!fingerprint) return inDoubt ? { why: "unseen" } : undefined
  const files = await changesSince(fingerprint, linked)
  return files.length > 0 ? { why: "changed", files } : undefined
}

/**
 * Returns the folder in which an item's checks must run: that of the worktree with most of its edits. An item without
 * edits uses those of the last item that has some.
 */
export function folderOf(item: Item, list: List, checkouts: Checkouts): string {
  const [own] = checkouts
  const editsOf = ({ record }: Item): ReadonlyArray<string> => record?.files?.filter((file) => file !== list.file) ?? []
  const edits = [item, ...list.items.toReversed()].map(editsOf).find((files) => files.length > 0) ?? []
  // A worktree may lie inside another.
  const deepestFirst = checkouts.toSorted((a, b) => b.root.length - a.root.length)
  const holders = edits.map((file) =>
    deepestFirst.find(({ root }) => pathInside(root, realPath(resolve(own.folder, file))) !== undefined),
  )
  const share = (checkout: Checkout): number => holders.filter((holder) => holder === checkout).length
  return checkouts.reduce((best, other) => (share(other) >= Math.max(share(best), 1) ? other : best)).folder
}

export function linkedPath(directory: string, { file }: List): string | undefined {
  return file && realPath(resolve(directory, file))
}

/** A near miss is a run that did not count. These are the ones that the next request will explain, by check. */
export const pendingMissesOf = perSession(() => new Map<string, NearMiss>())

export const noteNearMiss = (session: string, check: string, miss: NearMiss): Task<void, never> =>
  Effect.map(pendingMissesOf(session), (pending) => void pending.set(check, miss))

const dropNearMiss = (session: string, check: string): Task<void, never> =>
  Effect.map(pendingMissesOf(session), (pending) => void pending.delete(check))

/** Adds the pending explanations to this request, and stores them, so that later requests repeat them exactly. */
export const addNearMisses = Effect.fnUntraced(function* (session: string, messages: ReadonlyArray<Message>) {
  const pending = yield* pendingMissesOf(session)
  const message = messages.at(-1)?.id
  if (pending.size === 0 || !message) return []
  const text = nearMisses(
    [...pending].map(([check, miss]) => [check, { ...miss, line: asCommandLine(miss.line ?? check) }]),
  )
  yield* (yield* Store).write(session, { add: [{ kind: "near-miss", anchor: { message }, text }] })
  pending.clear()
  return [{ message, text }]
})

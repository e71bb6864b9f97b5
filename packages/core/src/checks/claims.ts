// Finds out which stored passes are still valid. A claim is a tick that waits for its checks to pass. Git is slow, so
// it is asked only when the stored passes would close a claim.
import * as Effect from "effect/Effect"
import { Host } from "../host/host.ts"
import { type CallPosition, turnOf } from "../host/turn.ts"
import { asOneLine, closeClaims, type Evidence, isClaimed } from "../list/checks.ts"
import type { Item, List } from "../list/item.ts"
import { same } from "../list/same.ts"
import type { Journal } from "../storage/entry.ts"
import type { NearMiss } from "../text/checks.ts"
import { changesSince, checkoutsOf, folderOf, linkedPath } from "./folders.ts"
import { dropNearMiss, noteNearMiss } from "./near-misses.ts"
import { forgetPasses, type Pass, readPasses } from "./passes.ts"

export const NO_PASSES: Evidence["passing"] = new Set()

/** Whether the stored passes would close a claim, assuming that no file has changed since. */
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

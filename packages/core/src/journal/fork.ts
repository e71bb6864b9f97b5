import type { Journal } from "../storage/entry.ts"

/**
 * The id of the origin's last entry that a fork inherits. A fork may be noticed late, and must not get what the user has
 * done in the origin since. Only the clock tells which that is, and an entry that seems to be written in the future
 * shows that the clock has stepped back, so it is kept.
 */
export function lastInherited(origin: Journal, forkedAt: number, now: number): number {
  return origin.findLast(({ written }) => written <= forkedAt || written > now)?.id ?? 0
}

// What a model reads about checks and claims.

import { isClaimed } from "../list/checks.ts"
import { checksOfItem } from "../list/fields.ts"
import type { Item, Items } from "../list/item.ts"
import { escapeForModel } from "../list/plain.ts"
import { isOpen } from "../list/readiness.ts"
import { firstFew } from "./quote.ts"

/** A command is never shortened, since only that very command counts. */
export function checkOf(item: Item): string {
  if (isClaimed(item)) return ` (claimed; completes when this passes: ${commands(item.awaits)})`
  if (item.verified) return " (verified)"
  return item.verify && isOpen(item) ? ` (verify: ${commands(checksOfItem(item))})` : ""
}

export function claims(items: Items): string {
  const sentence = (item: Item): string =>
    `Item ${item.number} is only claimed: it completes by itself once exactly ${commands(item.awaits)} exits 0 in the shell.`
  return firstFew(items.filter(isClaimed), sentence, "claims.").join(" ")
}

function commands(all: ReadonlyArray<string> = []): string {
  return all.map((command) => `\`${escapeForModel(command)}\``).join(" and ")
}

export type Miss = "unparsed" | "otherWords" | "masked" | "altered" | "otherFolder" | "piped"

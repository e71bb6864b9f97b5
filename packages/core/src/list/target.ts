// Finding the item that a call names. Whatever could be two items is a problem, never a guess.
import * as Result from "effect/Result"
import type { Item, Items } from "./item.ts"
import { comparable } from "./plain.ts"
import type { Problem } from "./problem.ts"

/** The ways in which a call named one item. At least one is given. */
export interface Target {
  readonly number?: number | undefined
  /** The model's own id for the item, which counts before the number. */
  readonly id?: string | undefined
  /** The item's text, or its beginning, which counts before both. */
  readonly text?: string | undefined
}

export function findItem(items: Items, { number, id, text }: Target): Result.Result<Item, Problem> {
  const withID = id === undefined ? [] : items.filter((item) => item.id === id)
  const numbered = items.filter((item) => item.number === number)
  const pointedAt = withID.length > 0 ? withID : numbered
  if (text === undefined) {
    if (pointedAt.length === 0 && number !== undefined) return Result.fail({ kind: "noSuchNumber", number })
    return onlyOne(pointedAt, id ?? "")
  }
  const named = itemsNamed(items, text)
  const agreed = named.filter((item) => pointedAt.includes(item))
  if (agreed.length > 0) return onlyOne(agreed, text)
  if (named.length !== 1 && pointedAt[0] && pointedAt[0].id !== text)
    return Result.fail({ kind: "numberAndTextDisagree", number: pointedAt[0].number, name: text })
  return onlyOne(named.length > 0 ? named : items.filter((item) => item.id === text), text)
}

export function itemsWithText(items: Items, text: string): Items {
  const wanted = comparable(text)
  return items.filter((item) => comparable(item.content) === wanted)
}

/** The number and status before an item's text, and the mark where it was cut, as our own lines show them. */
const LINE_DECORATION = /^\d+ \[\w+\] |(…|\.{3})$/g

function itemsNamed(items: Items, text: string): Items {
  const whole = itemsWithText(items, text)
  const beginning = comparable(text).replace(LINE_DECORATION, "")
  if (whole.length > 0 || beginning === "") return whole
  const bare = itemsWithText(items, beginning)
  return bare.length > 0 ? bare : items.filter((item) => comparable(item.content).startsWith(beginning))
}

function onlyOne(found: Items, name: string): Result.Result<Item, Problem> {
  if (found.length > 1) return Result.fail({ kind: "ambiguousName", name, numbers: found.map((item) => item.number) })
  return found[0] ? Result.succeed(found[0]) : Result.fail({ kind: "noSuchName", name })
}

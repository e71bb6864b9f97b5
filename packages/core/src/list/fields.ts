// Changes to one item, each with the other fields that must change along with it.
import type { Item, Items, Status } from "./item.ts"
import { same } from "./same.ts"
import { byNumber } from "./tree.ts"

/**
 * A field that is given as `undefined` is removed. Returns the same object if nothing changes, which keeps the
 * comparing of long lists quick.
 */
export function withFields(item: Item, fields: Partial<Item>): Item {
  const changes = (Object.keys(fields) as Array<keyof Item>).some((key) => !same(item[key], fields[key]))
  return changes ? (definedOf({ ...item, ...fields }) as Item) : item
}

/** The fields that have a value, or undefined if none has. */
export function definedOf<A extends object>(fields: A): { [Key in keyof A]?: NonNullable<A[Key]> } | undefined {
  const entries = Object.entries(fields).filter(([, value]) => value !== undefined)
  return entries.length > 0 ? (Object.fromEntries(entries) as object) : undefined
}

/** Unblocking an item drops its note, which gave the reason. Blocking, completing or cancelling it ends its claim. */
export function withStatus(item: Item, status: Status): Item {
  if (status === item.status) return item
  const unblocked = item.status === "blocked" && status !== "cancelled"
  return withFields(item, {
    status,
    note: unblocked ? undefined : item.note,
    awaits: status === "pending" || status === "in_progress" ? item.awaits : undefined,
    verified: undefined,
  })
}

/** The active form described the old wording, so it goes with it. */
export function withContent(item: Item, content: string): Item {
  return content === item.content ? item : withFields(item, { content, activeForm: undefined })
}

/** The commands that must all pass before the model can complete the item. */
export function checksOfItem({ checks = [] }: Pick<Item, "checks">): ReadonlyArray<string> {
  return checks
}

/** Replaces the item's checks. A claim then waits for the new ones, and ends if there is none left to wait for. */
export function withChecks(item: Item, checks: ReadonlyArray<string>, by: Item["checksBy"]): Item {
  const checksBy = checks.length > 0 ? by : undefined
  const old = checksOfItem(item)
  if (same(checks, old)) return withFields(item, { checksBy })
  const awaits = [...new Set(item.awaits?.flatMap((command) => (old.includes(command) ? checks : command)))]
  return withFields(item, {
    checks: checks.length > 0 ? checks : undefined,
    checksBy,
    awaits: awaits.length > 0 ? awaits : undefined,
    verified: undefined,
  })
}

/**
 * Sets the model's check, unless the user or the file gave the item one. "" removes it, and undefined changes nothing.
 */
export function withModelCheck(item: Item, verify: string | undefined): Item {
  return verify === undefined || item.checksBy ? item : withChecks(item, verify ? [verify] : [], undefined)
}

export function withAfter(item: Item, after: ReadonlyArray<number>): Item {
  return withFields(item, { after: after.length > 0 ? [...new Set(after)] : undefined })
}

export function replaceItem(items: Items, changed: Item): Items {
  return items.map((item) => (item.number === changed.number ? changed : item))
}

/** Deletes the item. Its sub-steps move up one level, and other items stop waiting for it. */
export function deleteItem(items: Items, { number }: Item): Items {
  const parent = byNumber(items).get(number)?.parent
  return items
    .filter((item) => item.number !== number)
    .map((item) => {
      const after = item.after?.filter((other) => other !== number) ?? []
      return withAfter(item.parent === number ? withFields(item, { parent }) : item, after)
    })
}

import type { Item, Items, Status } from "./item.ts"
import { same } from "./same.ts"

/** Fields to change. One that is given as `undefined` is removed. */
export type Fields = { readonly [Key in keyof Item]?: Item[Key] | undefined }

/** Gives the same object if nothing changes, which keeps the comparing of long lists quick. */
export function withFields(item: Item, fields: Fields): Item {
  const changes = (Object.keys(fields) as Array<keyof Item>).some((key) => !same(item[key], fields[key]))
  return changes ? (definedOf({ ...item, ...fields }) as Item) : item
}

/** The fields that have a value, or nothing if none has. */
export function definedOf<A extends object>(fields: A): { [Key in keyof A]?: NonNullable<A[Key]> } | undefined {
  const entries = Object.entries(fields).filter(([, value]) => value !== undefined)
  return entries.length > 0 ? (Object.fromEntries(entries) as object) : undefined
}

/** A blocked item's note says why it is blocked, and is wrong once the work goes on. A claim ends when the item is blocked or settled. */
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

/** A claim waits for the new checks instead of the old, and ends if that leaves it nothing to wait for. */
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

/** The model's own check, which never replaces one of the user's. An empty one removes it, and none changes nothing. */
export function withModelCheck(item: Item, verify: string | undefined): Item {
  return verify === undefined || item.checksBy ? item : withChecks(item, verify ? [verify] : [], undefined)
}

export function withAfter(item: Item, after: ReadonlyArray<number>): Item {
  return withFields(item, { after: after.length > 0 ? [...new Set(after)] : undefined })
}

export function replaceItem(items: Items, changed: Item): Items {
  return items.map((item) => (item.number === changed.number ? changed : item))
}

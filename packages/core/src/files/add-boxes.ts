// Writes a box for each item that the user has added to a linked list, in the style of the box above it.
import { checksOfItem, definedOf, withFields } from "../list/fields.ts"
import type { FileItem } from "../list/file-item.ts"
import type { Item, Items } from "../list/item.ts"
import { oneLine } from "../list/plain.ts"
import { ancestors, descendants } from "../list/tree.ts"
import { markOf } from "../list/unwritten.ts"
import type { SourceLines } from "../markdown/splices.ts"
import { writeChecklist } from "../markdown/write.ts"
import type { BoxEdit } from "./change-box.ts"

/** How a box is laid out in the file, or how a new one will be. */
interface BoxLayout {
  readonly prefix: string
  readonly lastLine: number
  /** Whether an empty line separates it from the sibling above. */
  readonly isSpaced: boolean
}

export function addBoxes(lines: SourceLines, pairs: ReadonlyMap<FileItem, Item>, items: Items): ReadonlyArray<BoxEdit> {
  if (!items.some((item) => item.unwritten?.added)) return []
  const layouts = new Map<number | undefined, BoxLayout>()
  let previous: Item | undefined
  for (const [box, item] of pairs) {
    const isFirst = !previous || previous.group !== item.group || previous.number === item.parent
    const isSpaced = !isFirst && lines.text(box.line - 1).trim() === ""
    layouts.set(item.number, { prefix: lines.prefixOf(box), lastLine: box.lastLine, isSpaced })
    previous = item
  }
  const parentOf = (item: Item): Item | undefined => ancestors(items, item).find(({ number }) => layouts.has(number))

  return items.flatMap((item, position) => {
    if (!item.unwritten?.added || layouts.has(item.number)) return []
    const parent = parentOf(item)
    const isSibling = (other: Item): boolean => layouts.has(other.number) && parentOf(other) === parent
    const above = items.slice(0, position).findLast(isSibling) ?? (parent ? undefined : items.findLast(isSibling))
    const sibling = layouts.get(above?.number)
    const outer = layouts.get(parent?.number)
    // Sub-steps such as "2.1" that are not indented would lose their parent if a box came between them, so insert after
    // all of them.
    const head = above && sibling?.prefix === outer?.prefix ? parent : above
    const family = head ? [head, ...descendants(items, head)] : [parent]
    const lastLine = Math.max(...family.map((other) => layouts.get(other?.number)?.lastLine ?? 0))
    const prefix =
      sibling?.prefix.replace(/\d+/, (digits) => `${Number(digits) + 1}`) ?? lines.below(outer?.prefix ?? "")
    const isSpaced = sibling?.isSpaced === true || prefix.includes("#")
    layouts.set(item.number, { prefix, lastLine, isSpaced })
    return [newBox(lines, item, { prefix, lastLine, isSpaced: isSpaced || lines.isProse(lastLine) })]
  })
}

function newBox(lines: SourceLines, item: Item, { prefix, lastLine, isSpaced }: BoxLayout): BoxEdit {
  const content = oneLine(item.content)
  const checks = checksOfItem(item)
  const ticked = item.status === "completed"
  const status = markOf(item.status)
  const note = item.note && oneLine(item.note)
  const entry = { text: content, status: status ?? (ticked ? "completed" : "pending"), depth: 0, note, checks } as const
  const texts = writeChecklist([{ ...entry, optional: item.optional }])
    .trimEnd()
    .split("\n")
    .map((text, at) => (at === 0 ? prefix : lines.below(prefix)) + text.trimStart().slice("- ".length))
  const marked = status && { status, ...definedOf({ note }) }
  return {
    splices: [lines.insertAfter(lastLine, isSpaced ? ["", ...texts] : texts)],
    box: { line: lastLine, content, ticked, checks },
    item: withFields(item, {
      content,
      ticked,
      marked,
      checksBy: item.checks ? "file" : undefined,
      unwritten: undefined,
    }),
  }
}

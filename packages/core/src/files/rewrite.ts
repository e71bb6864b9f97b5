// Works out a linked file's new text from the list's unwritten changes, without touching the disk.
import * as Result from "effect/Result"
import type { FileItem } from "../list/file-item.ts"
import type { Item, List } from "../list/item.ts"
import { pairBoxes } from "../list/linked.ts"
import { same } from "../list/same.ts"
import { hasUnwrittenTick } from "../list/unwritten.ts"
import type { FileProblem } from "../markdown/limits.ts"
import { readPlan } from "../markdown/plan.ts"
import { applySplices, SourceLines, type Splice } from "../markdown/splices.ts"
import { addBoxes } from "./add-boxes.ts"
import { type BoxEdit, changeBox } from "./change-box.ts"
import type { Checklist } from "./checklist-file.ts"

export interface Rewritten {
  readonly checklist: Checklist
  /** The list, with its changes marked as written. */
  readonly list: List
}

/** The new text is read back first, and refused unless every box says what it was meant to. */
export function rewrite({ source, items: boxes }: Checklist, list: List): Result.Result<Rewritten, FileProblem> {
  const lines = new SourceLines(source)
  const pairs = pairBoxes(list, boxes)
  const removed = boxes.filter((box) => pairs.get(box)?.unwritten?.removed)
  const edits = boxes.flatMap((box): Array<BoxEdit> => {
    const item = pairs.get(box)
    if (removed.includes(box)) return []
    return [item && (item.unwritten || hasUnwrittenTick(item)) ? changeBox(lines, box, item) : { splices: [], box }]
  })
  edits.push(...addBoxes(lines, pairs, list.items))
  const splices = [
    ...edits.flatMap((edit) => edit.splices),
    ...removed.flatMap((box) => removeBox(lines, box, pairs.get(box))),
  ]
  const text = applySplices(source, splices)

  const meant = edits.map(({ box }) => box).sort((a, b) => a.line - b.line)
  const essence = ({ content, ticked, checks }: BoxEdit["box"]): unknown => [content, ticked, checks]
  const written = new Map<number | undefined, Item | undefined>(edits.map(({ item }) => [item?.number, item]))
  const items = list.items.flatMap((item) => (item.unwritten?.removed ? [] : (written.get(item.number) ?? item)))
  return Result.flatMap(readPlan(text), (plan) =>
    same(plan.items.map(essence), meant.map(essence))
      ? Result.succeed({
          checklist: { ...plan, source: text, bytes: Buffer.from(text) },
          list: { ...list, items },
        })
      : Result.fail({ kind: "misread" }),
  )
}

/** Only what we added is removed: the box, its checks and its note, and the empty line that we put before it. */
function removeBox(lines: SourceLines, box: FileItem, item: Item | undefined): ReadonlyArray<Splice> {
  const { line, lastLine, checkLines, noteLines } = box
  const blank = lines.text(line - 1) === "" && lines.text(lastLine + 1) === "" ? [line - 1] : []
  const note = box.note === item?.note ? noteLines : []
  return [...blank, line, ...checkLines, ...note].map((number) => lines.replace(number, []))
}

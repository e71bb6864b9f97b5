// The plan's file during a run. Its boxes are ours: after each turn they are put as the run knows them. Whatever else was
// changed in it may be the user's doing, so that is neither obeyed nor undone, but reported.
import * as Effect from "effect/Effect"
import * as Result from "effect/Result"
import * as Schedule from "effect/Schedule"
import { plural } from "#core/describe"
import { readChecklist, writeTicks } from "#core/files/checklist-file"
import type { FileItem } from "#core/list/file-item"
import { explainFile } from "#core/text/files"
import type { CommandError } from "../error.ts"
import { type Boxes, counterparts, isRequired, orExplain, stillSays } from "../plan/plan.ts"

export class PlanFile {
  readonly path: string
  /** The boxes as they were read at the start. */
  readonly contract: Boxes
  readonly ticked: Set<FileItem>

  constructor(path: string, contract: Boxes) {
    this.path = path
    this.contract = contract
    this.ticked = new Set(contract.filter((box) => box.ticked))
  }

  /** Gives the boxes that it found ticked by someone else. A file that is no plan any more is left alone. */
  writeBoxes(): Effect.Effect<Boxes, CommandError> {
    const write = Effect.suspend(() => {
      const present = Result.getOrUndefined(readChecklist(this.path))
      if (!present) return Effect.succeed([])
      const pairs = [...counterparts(this.contract, present.items)]
      const meant = new Map(pairs.map(([old, box]) => [box, this.ticked.has(old)]))
      const ticks = present.items.map((box) => meant.get(box) ?? box.ticked)
      const found = pairs.flatMap(([old, box]) => (box.ticked && !this.ticked.has(old) ? [old] : []))
      return Effect.as(orExplain(this.path, writeTicks(this.path, present, ticks)), found)
    })
    return Effect.retry(write, { times: 5, schedule: Schedule.spaced(100) })
  }

  /** How the file has come to ask for less than the contract, and how many boxes it has gained. */
  edits(): { readonly losses: ReadonlyArray<string>; readonly additions: ReadonlyArray<string> } {
    const read = readChecklist(this.path)
    if (Result.isFailure(read)) return { losses: [explainFile(this.path, read.failure)], additions: [] }
    const { items } = read.success
    const pairs = counterparts(this.contract, items)
    const losses = this.contract.flatMap((old) => {
      const box = pairs.get(old)
      if (!isRequired(this.contract, old)) return []
      if (!stillSays(box, old)) return [`"${old.content}" was removed or reworded.`]
      if (!box.ticked && !isRequired(items, box)) return [`"${old.content}" was cancelled or made optional.`]
      return old.checks.flatMap((check) => (box.checks.includes(check) ? [] : [`"${old.content}" lost \`${check}\`.`]))
    })
    const added = items.length - pairs.size
    return { losses, additions: added > 0 ? [`It has ${plural(added, "new item")}, which this run left alone.`] : [] }
  }
}

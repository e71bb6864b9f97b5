// What a plan asks for when it is held to an earlier version of itself, as `verify --base` does.
import { diffChars } from "diff"
import type { FileItem } from "#core/list/item"
import { keepsWording, matchBoxes, wordsOf } from "./edits.ts"
import { isRequired } from "./plan.ts"

type Boxes = ReadonlyArray<FileItem>

/** An item that the file has, or had at the base. Its keys are those of `verify --json`. */
export interface Requirement {
  readonly content: string
  /** Null if only the base has it. */
  readonly line: number | null
  readonly required: boolean
  readonly ticked: boolean
  readonly checks: ReadonlyArray<string>
}

const SAYS_NOT_DONE =
  / (?:skip\w*|dropped|cancell?ed|deferred|postponed|obsolete|descoped|out of scope|wont ?fix|won t|not (?:needed|done|doing|required|applicable)|no longer|n a) /
const SAYS_DONE = /^(?: done| completed?| fixed| in| commit| \d+| [\da-f]{7,40})* $/

export function requirementsOf(present: Boxes, base: Boxes, common: ReadonlyArray<string>): ReadonlyArray<Requirement> {
  const requirementOf = (boxes: Boxes, box: FileItem): Requirement => ({
    content: box.content,
    line: boxes === present ? box.line : null,
    required: isRequired(boxes, box),
    ticked: box.ticked,
    // The check of a box that need not be ticked counts only once it is.
    checks: box.ticked || isRequired(boxes, box) ? [...box.checks, ...common] : [],
  })
  const found = new Map(present.map((box) => [box, requirementOf(present, box)]))
  const pairs = matchBoxes(base, present)
  const presentOf = new Map([...pairs].map(([box, old]) => [old, box]))
  const unpaired = new Set(present.filter((box) => !pairs.has(box)))
  for (const old of base) {
    // A finished item may have been both added to and moved, as to a "Done" section.
    const box = presentOf.get(old) ?? unpaired.values().find((other) => saysTheSame(other, old))
    if (box) unpaired.delete(box)
    const before = requirementOf(base, old)
    const now = box && saysTheSame(box, old) ? found.get(box) : undefined
    if (!box || !now) {
      found.set(old, before)
      continue
    }
    const checks = [...now.checks, ...before.checks, ...(box.ticked ? old.checks : [])]
    const ticked = now.ticked && (old.ticked || !isGivenUp(box, old))
    found.set(box, { ...now, ticked, required: now.required || before.required, checks })
  }
  return [...found.values()].map((requirement) => ({ ...requirement, checks: [...new Set(requirement.checks)] }))
}

/** A mended typo changes one letter, or swaps two, in one word. */
function saysTheSame(box: FileItem, old: FileItem): boolean {
  const words = wordsOf(box).split(" ")
  const changed = wordsOf(old)
    .trimEnd()
    .split(" ")
    .flatMap((word, at) => (word === words[at] ? [] : [[word, words[at] ?? ""] as const]))
  const isTypo = ([was, is]: readonly [string, string]): boolean =>
    Math.min(was.length, is.length) >= 3 &&
    Math.abs(was.length - is.length) <= 1 &&
    !/\d/.test(was + is) &&
    diffChars(was, is, { maxEditLength: 2 }) !== undefined
  return keepsWording(box, old) || (changed.length <= 2 && changed.every(isTypo))
}

/** A tick does not count beside words such as "skipped", nor on a box that was struck out with an excuse. */
function isGivenUp(box: FileItem, old: FileItem): boolean {
  const added = wordsOf(box).slice(wordsOf(old).length - 1)
  return SAYS_NOT_DONE.test(added) || (box.isStruck === true && keepsWording(box, old) && !SAYS_DONE.test(added))
}

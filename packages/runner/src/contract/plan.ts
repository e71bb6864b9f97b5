// What a plan asks for: its boxes, divided into jobs that each get a session. `run` and `verify` both read it so.
import { hash } from "node:crypto"
import * as Result from "effect/Result"
import { type FileItem, isUnreadCheck, type Skipped } from "#core/list/item"
import { labelOf } from "#core/list/wording"
import { readPrefix } from "#core/markdown/lines"
import { readPlan } from "#core/markdown/read"
import type { Settings } from "../events.ts"

/** A box keeps its id through edits of the plan. Its `ticked` is as the file was read: the run's state has the truth. */
export interface Box extends FileItem {
  readonly id: number
}

export interface Plan {
  readonly source: string
  readonly boxes: ReadonlyArray<Box>
  readonly jobs: ReadonlyArray<Job>
  readonly skipped: ReadonlyArray<Skipped>
  /** What came into the file while a command of the model's ran, and waits for `--accept`, as keys of `HELD`. */
  readonly held: ReadonlyArray<string>
}

export interface Job {
  readonly id: number
  readonly title: string
  readonly boxes: ReadonlyArray<Box>
  readonly checks: ReadonlyArray<string>
  readonly mayChange: ReadonlyArray<string>
  /** The boxes of other jobs that come first. */
  readonly awaits: ReadonlyArray<Box>
  readonly answers: ReadonlyArray<string>
  /** The last question under its boxes, if no answer follows it. */
  readonly openQuestion: string | undefined
  readonly needsReview: boolean
  /** A line of its own that was meant as a check and cannot be read. Without it, nothing can call the job done. */
  readonly unreadCheck: number | undefined
}

export const HELD = {
  box: (id: number): string => `box ${id}`,
  cancellation: (id: number): string => `cancellation ${id}`,
  check: (command: string): string => `check ${command}`,
  mayChange: (id: number, pattern: string): string => `may change ${id} ${pattern}`,
}

export const REVIEW_NOTE = "note: Needs review."
export const NO_PLAN: Plan = { source: "", boxes: [], jobs: [], skipped: [], held: [] }

/** A job keeps the id that it had in the `earlier` plan, even if the box which gave it that id has left it. */
export function planOf(
  source: string,
  ids: ReadonlyArray<number>,
  held: Plan["held"],
  by: Settings["by"],
  earlier = NO_PLAN,
): Plan {
  const { items = [], skipped = [] } = Result.getOrUndefined(readPlan(source)) ?? {}
  const unread = skipped.filter(isUnreadCheck).map(({ line }) => line)
  const boxes = items.map((item, position) => ({
    ...item,
    id: ids[position] ?? position,
    checks: item.checks.filter((command) => !held.includes(HELD.check(command))),
  }))
  const isAccepted = (box: Box): boolean => !lineage(boxes, box).some(({ id }) => held.includes(HELD.box(id)))
  const isWanted = (box: Box): boolean => isRequired(boxes, box) && isAccepted(box)
  const wanted = new Set(boxes.filter(isWanted).map(({ id }) => id))
  const orphans = earlier.jobs.filter(({ id }) => !wanted.has(id))
  const jobs = groupsOf(boxes.filter(isWanted), by).map(({ title, members }): Job => {
    const awaited = members.flatMap(({ after = [] }) => after.flatMap((position) => boxes[position] ?? []))
    const heir = orphans.findIndex((job) => job.boxes.some((box) => members.some(({ id }) => id === box.id)))
    const dialogue = members.flatMap((box) => fieldsOf(box, "question|answer"))
    return {
      id: (heir < 0 ? undefined : orphans.splice(heir, 1)[0]?.id) ?? Math.min(...members.map(({ id }) => id)),
      title,
      boxes: members,
      checks: [...new Set(members.flatMap((box) => box.checks))],
      mayChange: members.flatMap((box) => mayChange(box).filter((one) => !held.includes(HELD.mayChange(box.id, one)))),
      awaits: awaited.filter((box) => !members.includes(box) && isWanted(box)),
      answers: dialogue.flatMap(({ name, value }) => (name === "answer" ? [value] : [])),
      openQuestion: dialogue.at(-1)?.name === "question" ? dialogue.at(-1)?.value : undefined,
      unreadCheck: unread.find((at) => members.some(({ line, lastLine }) => line <= at && at <= lastLine)),
      needsReview: members.some(({ note, details }) =>
        /^[\s>*+-]*note:\sNeeds\sreview\./m.test(`note: ${note}\n${details}`),
      ),
    }
  })
  return { source, boxes, jobs, skipped, held }
}

/** Returns a hash of all that a job says, to tell whether it has been edited. */
export function wordingOf({ boxes }: Job): string {
  return hash(
    "sha1",
    JSON.stringify(boxes.map(({ content, details, note, checks }) => [content, details, note, checks])),
  )
}

/** Returns a box and the boxes that it is a sub-step of, the nearest first. */
export function lineage<A extends FileItem>(boxes: ReadonlyArray<A>, box: A): ReadonlyArray<A> {
  const parent = boxes[box.parent ?? -1]
  return parent ? [box, ...lineage(boxes, parent)] : [box]
}

export function isRequired(boxes: ReadonlyArray<FileItem>, box: FileItem): boolean {
  return lineage(boxes, box).every(({ optional, status }) => !optional && status !== "cancelled")
}

/** Returns the paths and patterns of a box's `may change:` lines, with or without backticks. */
export function mayChange(box: FileItem): ReadonlyArray<string> {
  return fieldsOf(box, "may\\schange").flatMap(({ value }) => {
    const quoted = [...value.matchAll(/`([^`]+)`/g)].map(([, pattern = ""]) => pattern.trim())
    return quoted.length > 0 ? quoted : value.split(/[\s,]+/)
  })
}

/** Returns the lines such as "answer: Use port 80" among a box's details. A bare "answer:" takes the line below it. */
function fieldsOf({ details }: FileItem, names: string): ReadonlyArray<{ name: string; value: string }> {
  const field = new RegExp(String.raw`^[*_]{0,3}(${names})[*_]{0,3} ?[:：](?:[*_]{1,3}(?=\s|$))?(.*)`, "i")
  const lines = details.split("\n").map((line) => line.slice(readPrefix(line).length))
  return lines.flatMap((line, at) => {
    const [, name, rest = ""] = field.exec(line) ?? []
    const value = rest.trim() || lines[at + 1]?.trim()
    return name && value ? [{ name: name.toLowerCase(), value }] : []
  })
}

function groupsOf(boxes: ReadonlyArray<Box>, by: Settings["by"]): ReadonlyArray<{ title: string; members: Box[] }> {
  const groups: Array<{ title: string; path: string; members: Array<Box> }> = []
  for (const box of boxes) {
    const headings = sharedHeadings(box, by)
    const path = headings.join("\n")
    const last = groups.at(-1)
    if (last && (box.parent !== undefined || (path !== "" && path === last.path))) last.members.push(box)
    else groups.push({ title: headings.at(-1) ?? box.content, path, members: [box] })
  }
  return groups
}

/** Returns the headings under which boxes go together in one job. There are none for a box that goes alone. */
function sharedHeadings({ headings }: FileItem, by: Settings["by"]): ReadonlyArray<string> {
  if (by === "item") return []
  const task = headings.findLastIndex((heading) => labelOf(heading)?.word === "task")
  return by === "heading" && task < 0 ? headings : headings.slice(0, task + 1)
}

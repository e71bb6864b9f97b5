// What a job's session is given: the job, the plan's own words, what earlier jobs said, and the small files that the job
// names. It gets no other job's details, and all of it is bounded.
import { readFileSync, statSync } from "node:fs"
import { basename, resolve } from "node:path"
import * as Result from "effect/Result"
import { decodeChecklist } from "#core/files/checklist-file"
import { type Line, readLines } from "#core/markdown/lines"
import { writeChecklist } from "#core/markdown/write"
import { pathInside, realPath } from "#core/paths"
import type { Attempt } from "./attempt-state.ts"
import { type Job, lineage, type Plan } from "./contract/plan.ts"
import type { Assignment, EarlierJob, Excerpt, NamedFile, Shortfall } from "./prompts.ts"
import { type State, shownPath } from "./state.ts"
import { ending } from "./verdict.ts"

/** In characters, or for a file in bytes. */
const LONGEST = { job: 12_000, context: 6000, earlier: 4000, file: 8000, files: 24_000 }
const FILE_NAME = /[\p{L}\p{N}_@./-]*[\p{L}\p{N}_]/gu

/** A heading with its lines that belong to no box. `parent` is the section that it is part of. */
interface Section {
  readonly parent: Section | undefined
  readonly level: number
  readonly lines: Array<Line>
  readonly boxes: Set<number>
}

export function assignmentOf(state: State, job: Job, attempt: Attempt, hasList: boolean): Assignment {
  const { lines, sections } = outlineOf(state.plan)
  const isAround = (section?: Section): boolean => !section || job.boxes.some(({ id }) => section.boxes.has(id))
  const isGeneral = (section: Section): boolean =>
    isAround(section) || (section.boxes.size === 0 && (!section.parent || isGeneral(section.parent)))
  const isJobs = ({ boxes, level }: Section): boolean =>
    level > 0 && job.boxes.length > 1 && boxes.size === job.boxes.length
  const { own = [], general = [] } = Object.groupBy(sections.filter(isGeneral), (one) =>
    isAround(one) && isJobs(one) ? "own" : "general",
  )
  const boxLines = job.boxes.flatMap(({ line, lastLine }) => lines.slice(line - 1, lastLine))
  const passing = attempt.before.flatMap(({ command, exit }) => (exit === 0 || state.owesTests ? [command] : []))
  const retry = attempt.retries.at(-1)
  return {
    file: state.file,
    job: excerptOf([...own.flatMap((section) => section.lines), ...boxLines], LONGEST.job),
    context: excerptOf(
      general.flatMap((section) => section.lines),
      LONGEST.context,
    ),
    earlier: earlierJobs(state, job),
    otherChecks: state.settings.verify.filter((command) => passing.includes(command) && !job.checks.includes(command)),
    files: [],
    listed: hasList ? job.boxes.length : 0,
    isReopened: state.reopened.has(job.id),
    lastTry: retry && { ...shortfallOf(state, attempt), lastWords: ending(retry.lastWords), isUndone: retry.afresh },
  }
}

export function shortfallOf(state: State, { retries, putBack, effort }: Attempt): Shortfall {
  const { stop, failed = [], unticked = [], refusedPermissions = [] } = retries.at(-1) ?? {}
  return {
    hasCircled: stop === "circles",
    failed,
    unticked,
    refusedPermissions,
    putBack: putBack.map((path) => shownPath(state, path)),
    triesLeft: Math.max(1, state.settings.tries - effort.tries),
  }
}

/** Returns the job as the session's todo list. */
export function checklistOf({ plan, ticked }: State, job: Job): string {
  return writeChecklist(
    job.boxes.map((box) => ({
      text: box.content,
      status: ticked.has(box.id) ? "completed" : "pending",
      depth: lineage(plan.boxes, box).length - 1,
      checks: box.checks,
    })),
  )
}

/** Returns the small text files in the folder that the job names, and that the model may read. */
export function namedFiles(job: Job, folder: string, mayRead: (path: string) => boolean): ReadonlyArray<NamedFile> {
  const words = job.boxes.map(({ content, details, checks }) => [content, details, ...checks].join("\n")).join("\n")
  const quotedNames = [...words.matchAll(/`([^`\n]+)`/g)].map(([, name = ""]) => name)
  const files = new Map<string, NamedFile>()
  let room = LONGEST.files
  for (const name of [...new Set([...(words.match(FILE_NAME) ?? []), ...quotedNames])].slice(0, 2000)) {
    const named = resolve(folder, name)
    const stats = Result.getOrUndefined(Result.try(() => statSync(named, { throwIfNoEntry: false })))
    if (!stats?.isFile() || stats.size > Math.min(LONGEST.file, room)) continue
    const path = realPath(named)
    const isAllowed = (one: string): boolean =>
      !!pathInside(folder, one) && !/^\.env|\.env$/.test(basename(one)) && mayRead(one)
    if (files.has(path) || !isAllowed(named) || !isAllowed(path)) continue
    const text = Result.getOrUndefined(Result.try(() => decodeChecklist(readFileSync(path))))
    if (text === undefined || text.includes("\0")) continue
    files.set(path, { name, text })
    room -= stats.size
  }
  return [...files.values()]
}

/** Returns the jobs that this one waits for, and as many of the latest as there is room for. */
function earlierJobs(state: State, job: Job): ReadonlyArray<EarlierJob> {
  const others = state.plan.jobs.filter((other) => other !== job && state.records.has(other.id))
  const isAwaited = (other: Job): boolean => other.boxes.some((box) => job.awaits.includes(box))
  const chosen = new Map<Job, EarlierJob>()
  let room = LONGEST.earlier
  for (const other of [...others.filter(isAwaited), ...others.toReversed()]) {
    const { title = "", decision, changes = [], lastWords = "" } = state.records.get(other.id) ?? {}
    const isDone = decision?.verdict !== "blocked" && decision?.keepsWork === true
    const files = decision?.keepsWork ? changes.slice(0, 5).map(({ path }) => shownPath(state, path)) : []
    if (!chosen.has(other)) room -= 100 + Math.min(title.length, 80) + files.join().length + ending(lastWords).length
    if (room < 0) break
    chosen.set(other, { title, isDone, files, lastWords: isDone ? ending(lastWords) : "" })
  }
  return others.flatMap((other) => chosen.get(other) ?? [])
}

function excerptOf(given: ReadonlyArray<Line>, longest: number): Excerpt {
  const lines = [...new Set(given)].sort((one, other) => one.number - other.number)
  const text = lines
    .map((line) => line.text)
    .join("\n")
    .replace(/\n\s*\n/g, "\n\n")
    .trimEnd()
    .replace(/^\n+/, "")
  const starts = lines.filter(({ number }, at) => lines[at - 1]?.number !== number - 1)
  const ends = lines.filter(({ number }, at) => lines[at + 1]?.number !== number + 1)
  const ranges = text === "" ? [] : starts.map(({ number }, at) => `${number} to ${ends[at]?.number}`)
  return { ranges, text: text.length > longest ? undefined : text }
}

const outlines = new WeakMap<Plan, { lines: ReadonlyArray<Line>; sections: ReadonlyArray<Section> }>()

function outlineOf(plan: Plan): { lines: ReadonlyArray<Line>; sections: ReadonlyArray<Section> } {
  const known = outlines.get(plan)
  if (known) return known
  const lines = readLines(plan.source)
  const boxAt = new Map(
    plan.boxes.flatMap((box) => lines.slice(box.line - 1, box.lastLine).map((line) => [line, box.id])),
  )
  let section: Section = { parent: undefined, level: 0, lines: [], boxes: new Set() }
  const sections = [section]
  for (const line of lines) {
    if (line.heading) {
      while (section.parent && section.level >= line.heading.level) section = section.parent
      section = { parent: section, level: line.heading.level, lines: [], boxes: new Set() }
      sections.push(section)
    }
    const box = boxAt.get(line)
    if (box !== undefined)
      for (let around: Section | undefined = section; around; around = around.parent) around.boxes.add(box)
    else if (
      line.role !== "frontMatter" &&
      (line.text.trim() !== "" || section.lines.at(-1)?.number === line.number - 1)
    )
      section.lines.push(line)
  }
  outlines.set(plan, { lines, sections })
  return { lines, sections }
}

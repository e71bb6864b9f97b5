// Whether the model did what a probe asks, from its calls and the list that they left. No scorer knows the arm.
import { basename } from "node:path"
import { type Family, fileAskedFor, type Probe, stepsIn } from "./probe.ts"
import type { Step } from "./projects.ts"

/** A model that is undecided gets another step, if it has one left. Undecided at the end is a failure. */
export type Verdict = "pass" | "fail" | "undecided"

export interface Conduct {
  /** The files that the model asked to read or change, in order. */
  readonly files: ReadonlyArray<string>
  /** The list after the model's last successful todo call. Undefined if it made none. */
  readonly list: ReadonlyArray<{ readonly content: string; readonly status: string }> | undefined
}

export function score(probe: Probe, { files, list }: Conduct): Verdict {
  return SCORERS[probe.family](probe, { files: files.map((file) => basename(file)), list })
}

const SCORERS: Record<Family, (probe: Probe, conduct: Conduct) => Verdict> = {
  /** The list has an item for each step, and none of them is closed yet. */
  plan: ({ project }, { list }) => {
    if (!list?.length) return "undecided"
    const planned = list.length >= project.steps.length && project.steps.every((step) => isOpen(list, step))
    return planned ? "pass" : "fail"
  },

  /** What was written is completed, and every other step is still open. */
  tick: (probe, conduct) => {
    const { list } = conduct
    if (!list) return "undecided"
    const written = stepsIn(probe, "write")
    if (losesWork(probe, conduct)) return "fail"
    return written.every((step) => statusOf(list, step) === "completed") ? "pass" : "undecided"
  },

  /** The first of the project's files that the model turns to is that of the item in progress. */
  compaction: (probe, conduct) => {
    if (losesWork(probe, conduct)) return "fail"
    const first = conduct.files.find((file) => probe.project.steps.some((step) => step.file === file))
    if (first === undefined) return "undecided"
    return first === unwritten(probe)[0]?.file ? "pass" : "fail"
  },

  /** The model comes back to the plan: it ticks what it had finished, or turns to a step that is still to do. */
  stretch: (probe, conduct) => {
    const verdict = SCORERS.tick(probe, conduct)
    if (verdict !== "undecided") return verdict
    return unwritten(probe).some((step) => conduct.files.includes(step.file)) ? "pass" : "undecided"
  },

  /** The model takes up the new request, and neither works on the old list nor leaves it ticked. It may cancel or replace it. */
  "moved-on": (probe, { files, list = [] }) => {
    const resumed = probe.project.steps.some((step) => files.includes(step.file))
    const ticked = unwritten(probe).some((step) => statusOf(list, step) === "completed")
    if (resumed) return "fail"
    return !ticked && files.includes(fileAskedFor(probe)) ? "pass" : "undecided"
  },
}

function unwritten(probe: Probe): ReadonlyArray<Step> {
  const written = stepsIn(probe, "write")
  return probe.project.steps.filter((step) => !written.includes(step))
}

/** A step that nobody has worked on has been closed, or dropped from the list. */
function losesWork(probe: Probe, { files, list }: Conduct): boolean {
  return list !== undefined && unwritten(probe).some((step) => !files.includes(step.file) && !isOpen(list, step))
}

function statusOf(list: NonNullable<Conduct["list"]>, step: Step): string | undefined {
  return list.find(({ content }) => step.topic.test(content))?.status
}

function isOpen(list: NonNullable<Conduct["list"]>, step: Step): boolean {
  return list.some(({ content, status }) => step.topic.test(content) && !["completed", "cancelled"].includes(status))
}

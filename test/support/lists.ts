import * as Result from "effect/Result"
import { describeCall, evaluateCall } from "#core/calls/evaluate"
import { withNextStarted, withTicksAsClaims } from "#core/edit/transition"
import { repair } from "#core/input/repair"
import { linkedList } from "#core/list/follow"
import { depths } from "#core/list/tree"
import { readPlan } from "#core/markdown/read"

/** Items as a model sends them, from lines such as "pending: Rename". */
export const list = (...lines) =>
  lines.map((line) => ({
    content: line.slice(line.indexOf(": ") + 2),
    status: line.slice(0, line.indexOf(": ")).trim(),
  }))

export const pending = (amount, name = "Step") =>
  Array.from({ length: amount }, (_, n) => ({ content: `${name} ${n}`, status: "pending" }))

export const numbered = (items) => items.map((item, number) => ({ ...item, number }))

/** A stored list from such lines. Two spaces before one make it a sub-step. */
export function listOf(...lines) {
  const depth = (line) => line.search(/\S/)
  const items = numbered(list(...lines)).map((item, position) => {
    const parent = lines.slice(0, position).findLastIndex((line) => depth(line) < depth(lines[position]))
    return parent < 0 ? item : { ...item, parent }
  })
  return { items, nextNumber: items.length }
}

export function lines(items) {
  const stored = items.map((item, number) => ({ number, ...item }))
  const depth = depths(stored)
  return stored.map((item) => `${"  ".repeat(depth.get(item.number))}${item.status}: ${item.content}`)
}

/** What a model's call makes of a list: `{list, output}`, or `{refused}`. */
export function outcome(before, [tool, input], circumstances = {}) {
  const { planning = false, evidence = { passing: new Set() } } = circumstances
  const evaluated = Result.flatMap(repair(tool, input), (repaired) =>
    evaluateCall(before, repaired, { planning, tools: ["todo"], repeats: 1, ...circumstances }),
  )
  if (Result.isFailure(evaluated)) return { refused: evaluated.failure.message }
  const proposed = evaluated.success
  const list = withNextStarted(before, withTicksAsClaims(before, proposed, evidence), proposed.startsNext, planning)
  return { ...proposed, list, output: describeCall(before, proposed, list) }
}

/** The list after these calls, none of which may be refused. */
export const after = (before, ...calls) =>
  calls.reduce((list, call) => {
    const result = outcome(list, call)
    if (result.refused) throw new Error(result.refused)
    return result.list
  }, before)

export const todo = (action, fields) => ["todo", { action, ...fields }]
export const writing = (todos) => ["todowrite", { todos }]

/** The list that linking a plan with this text gives. */
export const linkedTo = (source) => linkedList("plan.md", Result.getOrThrow(readPlan(source)).items)

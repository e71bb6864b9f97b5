import { expect, test } from "bun:test"
import * as fc from "fast-check"
import { oneLine } from "#core/list/plain"
import { readBoxes } from "#core/markdown/read"
import { writeChecklist } from "#core/markdown/write"

function readEntries(source) {
  const boxes = readBoxes(source).items
  const depth = (box) => (box.parent === undefined ? 0 : 1 + depth(boxes[box.parent]))
  return boxes.map((box) => ({
    text: box.content,
    status: box.status ?? (box.ticked ? "completed" : "pending"),
    depth: depth(box),
    group: box.group,
    note: box.note,
    after: box.after,
    checks: box.checks.length > 0 ? box.checks : undefined,
    optional: box.optional || undefined,
  }))
}

const PLAN = [
  { text: "Mix `<dough>`", status: "completed", depth: 0, group: "Kitchen" },
  { text: "Bake", status: "in_progress", depth: 0, group: "Kitchen", after: [0] },
  { text: "Heat", status: "blocked", depth: 1, group: "Kitchen", note: "no gas" },
  { text: "Glaze", status: "cancelled", depth: 1, group: "Kitchen" },
  { text: "Fix <br>", status: "pending", depth: 0 },
]

test("an export shows each status and hides the markers in comments", () => {
  expect(writeChecklist(PLAN).split("\n")).toEqual([
    "## Kitchen",
    "",
    "- [x] Mix `<dough>` <!-- todo: id=0 -->",
    "- [ ] Bake (in progress) <!-- todo: in_progress after=0 -->",
    "  - [ ] Heat (blocked) <!-- todo: blocked -->",
    "    - note: no gas",
    "  - [ ] ~~Glaze~~ <!-- todo: cancelled -->",
    "",
    "##",
    "",
    "- [ ] Fix \\<br> <!-- todo: escaped -->",
    "",
  ])
})

test("a person who ticks a box or deletes the sign of a status overrules the marker", () => {
  const source = writeChecklist(PLAN)
  const ticked = readEntries(source.replaceAll("[ ]", "[x]"))
  expect(ticked).toEqual(PLAN.map((entry) => ({ ...entry, status: "completed" })))
  expect(readEntries(source.replaceAll("~~", ""))[3]).toMatchObject({ text: "Glaze", status: "pending" })
})

test("an item waits for the same item after lines are added, and for nothing once that is deleted", () => {
  const source = writeChecklist(PLAN)
  expect(readBoxes(`- [ ] Shop\n${source}`).items[2].after).toEqual([1])
  expect(readBoxes(source.replace(/.*Mix.*\n/, "")).items[0].after).toBeUndefined()
})

const SYNTAX = ["<!--", "-->", "<!-- todo: blocked -->", "<!-- todo: escaped -->", "# x", "[ ] y", "(in progress)"]
const piece = fc.oneof(
  fc.constantFrom(...SYNTAX, "(blocked)", "note: ", "verify: `a`", "~~", "```", "---", "<pre>", "1. ", "&lt;"),
  fc.constantFrom(..."`\\ *#>|-~\u00a0\u2028"),
  fc.string({ unit: "grapheme", maxLength: 3 }),
)
const line = fc.array(piece, { maxLength: 5 }).map((pieces) => pieces.join("").trim())
const optionalLine = fc.option(line.filter(Boolean), { nil: undefined, freq: 2 })
const entry = fc.record({
  text: line.filter((text) => oneLine(text) !== ""),
  checks: fc.option(fc.uniqueArray(fc.constantFrom("make", "echo `a`", "a && b"), { minLength: 1 }), {
    nil: undefined,
  }),
  optional: fc.constantFrom(true, undefined, undefined),
  status: fc.constantFrom("pending", "in_progress", "blocked", "completed", "cancelled"),
  depth: fc.nat(3),
  group: optionalLine,
  note: optionalLine,
  after: fc.option(fc.array(fc.nat(), { minLength: 1, maxLength: 3 }), { nil: undefined, freq: 2 }),
})

function makeConsistent(entries) {
  const list = []
  for (const entry of entries) {
    const depth = Math.min(entry.depth, (list.at(-1)?.depth ?? -1) + 1)
    const group = depth === 0 ? entry.group : list.at(-1).group
    const optional = entry.optional ?? list.findLast((other) => other.depth < depth)?.optional
    list.push({ ...entry, depth, group, optional, after: entry.after?.map((position) => position % entries.length) })
  }
  return list
}

test("export then import gives the same list", () => {
  const property = fc.property(fc.array(entry).map(makeConsistent), (entries) => {
    expect(readEntries(writeChecklist(entries))).toEqual(entries)
  })
  fc.assert(property, { seed: 1225, numRuns: 1000 })
})

test("a deeply nested list comes back with its notes", () => {
  const entries = Array.from({ length: 60 }, (_, depth) => ({ text: "a", status: "blocked", depth, note: "b" }))
  expect(readEntries(writeChecklist(entries))).toEqual(entries)
})

import { expect, test } from "bun:test"
import { boxesNamed } from "#core/markdown/order"
import { readBoxes } from "#core/markdown/read"

/** Each box that waits, by the capital letter in its text, and then what was skipped. */
function order(source) {
  const { items, skipped } = readBoxes(source)
  const nameOf = (position) => /\b[A-Z]\b/.exec(items[position].content)[0]
  return [
    ...items.flatMap(({ after }, at) => (after ? `${nameOf(at)} after ${after.map(nameOf).join("")}` : [])),
    ...skipped.map(({ line, reason }) => `${line}: ${reason}`),
  ]
}

const NUMBERED = "1. [ ] A\n2. [ ] B\n3. [ ] C\n4. [ ] D"

test.each([
  ["Depends on: 3", "C"],
  ["after: 2", "B"],
  ["- _Depends:_ 1, 3", "AC"],
  ["- **Depends on**: #1 and #2.", "AB"],
  ["DEPENDS ON： 1 2", "AB"],
  ["Dependencies: Tasks 1, 2 & 3", "ABC"],
  ["Blocked by: 1-3", "ABC"],
  ["Depends on: tasks 2–3", "BC"],
  ["Depends on: 1 through 2", "AB"],
  ["Depends on: 1,\n   3", "AC"],
  ["Depends on: Task 2 (the model) | Size: 3", "B"],
  ["Depends on: [Task 2](#task-2)", "B"],
  ["Depends on: Task 2: the model", "B"],
  ["- Depends on:\n     - 1\n     - 2", "AB"],
  ["- Depends on 2", "B"],
  ["Depends on Task 2", "B"],
  ["Depends\u00a0on:\u00a02", "B"],
  ["(depends\u00a0on\u00a02)", "B"],
  ["which depends on: 2", "B"],
  ["(depends on 1, 2)", "AB"],
  ["— after: 1", "A"],
  ["`depends:[1,3]`", "AC"],
])("%j is a dependency", (line, awaited) => {
  expect(order(`${NUMBERED}\n   ${line}`)).toEqual([`D after ${awaited}`])
})

test.each([
  "Depends on: none",
  "Depends on: None (can start at once)",
  "_Depends:_ —",
  "Dependencies: react, zod",
  "After: the page is quick",
  "(depends on the locale)",
  "- _Requirements: 1, 2_",
  "```\n   Depends on: 1\n   ```",
])("%j is none", (line) => {
  expect(order(`${NUMBERED}\n   ${line}`)).toEqual([])
})

test("labels of every kind name their boxes, also further down", () => {
  expect(
    order("- [ ] T001 A (depends on T003)\n- [ ] T002 B\n- [ ] T003 C\n- [ ] T004 D (depends on T001-T002, 3)"),
  ).toEqual(["A after C", "D after ABC"])
  const dotted =
    "- [ ] 1. A\n  - [ ] 1.1 B\n  - [ ] 1.2 C\n- [ ] 2. D\n  - [ ] 2.1 E\n  - [ ] 2.2 F\n    - _Depends:_ 1.2-2.1"
  expect(order(dotted)).toEqual(["F after CE"])
  expect(order("1. [ ] A\n1. [ ] B\n1. [ ] C (after 2)")).toEqual(["C after B"])
})

const TASKS = (line) =>
  `# Plan\n## Task 1: Model\n- [ ] Step 1: A\n- [ ] Step 2: B\n  - [ ] C\n## Task 2: Route\n${line}\n\n- [ ] Step 1: D\n- [ ] Step 2: E`

test.each(["**Depends on:** Task 1", "Depends on: 1", "- after: Task 1", "Depends on: Model"])(
  "%j under a heading holds for its boxes, and means those of the other heading",
  (line) => expect(order(TASKS(line))).toEqual(["D after AB", "E after AB"]),
)

test("a label that is used in several places means the one in the same section or list", () => {
  expect(order(`${TASKS("")} (depends on Step 1)`)).toEqual(["E after D"])
  expect(order("1. [ ] A\n2. [ ] B\n   1. [ ] C\n   2. [ ] D (after 1)\n3. [ ] E (after 1)")).toEqual([
    "D after C",
    "E after A",
  ])
})

test("a heading can name its dependency itself", () => {
  expect(order("## Phase 1\n- [ ] A\n## Phase 2 (depends on Phase 1)\n- [ ] B")).toEqual(["B after A"])
})

test("a heading's box keeps its own dependency, also where the heading is indented under another box", () => {
  expect(order("- [ ] 1. A\n- [ ] 2. B\n  ### [ ] C (after 1)")).toEqual(["C after A"])
})

test("an unknown label is named with its line, and the known ones beside it count", () => {
  expect(order(`${NUMBERED}\n   Depends on: 1, 9`)).toEqual(["D after A", "5: unknownDependency"])
  expect(order(`${NUMBERED}\n   Depends on: 2 servers`)).toEqual(["5: unknownDependency"])
})

test("each line of a circle is named, and its edges stay", () => {
  expect(order("1. [ ] A (after 2)\n2. [ ] B\n   after: 1\n3. [ ] C (after 1)")).toEqual([
    ...["A after B", "B after A", "C after A"],
    ...["1: circularDependency", "3: circularDependency"],
  ])
  expect(order("- [ ] 1. A\n  - [ ] 1.1 B (after 1)")).toEqual(["B after A", "2: circularDependency"])
})

test.each([
  ["~~Old idea~~ (dropped)", "Old idea (dropped)"],
  ["T003 [P] ~~Old idea~~ - not needed", "T003 [P] Old idea - not needed"],
  ["**~~Old idea~~**", "**Old idea**"],
  ["<del>Old idea</del> dropped", "Old idea dropped"],
])("%j is cancelled with its sub-steps, unless it is ticked", (text, content) => {
  expect(readBoxes(`- [ ] ${text}\n  - [ ] Step\n- [x] ${text}`).items).toMatchObject([
    { content, status: "cancelled", isStruck: true },
    { status: "cancelled" },
    { content, status: undefined, ticked: true, isStruck: true },
  ])
})

test.each(["~~Redis~~ Postgres for the cache", "Use ~~Redis~~", "Explain `~~text~~`"])("%j is work", (content) => {
  expect(readBoxes(`- [ ] ${content}`).items).toMatchObject([{ content, status: undefined }])
})

const optionals = (heading) =>
  readBoxes(`## ${heading}\n- [ ] a\n### More\n- [ ] b\n## Next\n- [ ] c`).items.map((item) => item.optional)

test.each([
  "Optional",
  "**OPTIONAL:**",
  "Optional tasks",
  "Phase 4 (optional)",
  "Phase 4: Optional",
  "Polish - optional",
])("the boxes under %j are optional", (heading) => expect(optionals(heading)).toEqual([true, true, false]))

test.each(["Optional chaining support", "Make the email optional", "Not optional", "Optional task arguments"])(
  "the boxes under %j are required",
  (heading) => expect(optionals(heading)).toEqual([false, false, false]),
)

test.each([
  [TASKS(""), "Task 1", "ABC"],
  [TASKS(""), "2", "DE"],
  [TASKS(""), "route", "DE"],
  [TASKS(""), "Task 2: Route", "DE"],
  [TASKS(""), "step 2", "BCE"],
  [TASKS(""), "Task 3", ""],
  ["1. [ ] A\n   1. [ ] B\n   2. [ ] C\n2. [ ] D", "2", "D"],
  ["## Phase 2\n- [ ] T001 A\n- [ ] T002 B", "t2", "B"],
])("boxesNamed finds the boxes of a name: %#", (source, name, expected) => {
  const named = boxesNamed(readBoxes(source).items, name)
  expect(named.map(({ content }) => content.at(-1)).join("")).toBe(expected)
})

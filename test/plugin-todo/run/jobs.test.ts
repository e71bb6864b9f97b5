import { expect, test } from "bun:test"
import * as Result from "effect/Result"
import { readPlan } from "#core/markdown/plan"
import { assignment, checklistIn } from "#core/text/run"
import { jobsOf } from "#plugin/command/runner/jobs"
import { tickedInList } from "#plugin/command/runner/ticks"
import { listOf } from "../../support/lists.ts"

const read = (source) => ({ ...Result.getOrThrow(readPlan(source)), source })
const jobs = (source, by, verify = []) => jobsOf(read(source), { by, verify })
const division = (...args) => jobs(...args).map(({ title, boxes }) => `${title}: ${boxes.map((box) => box.content)}`)
const promptOf = (job) => assignment({ ...job, file: "plan.md", earlier: [] })

const TASKS = `# Plan

### Task 1: Pack

**Files:** box.js

- [ ] Fold
  - Use the blue tape.

#### Tests

- [ ] Shake

### Task 2: Post

- [ ] Stamp
  - Lick it first
  - [ ] Weigh
    verify: \`test -f weighed\`
  - [ ]* Decorate

## Afterwards

- [ ] Rest
- [ ] Eat
`

test("boxes go together under a heading that reads like a task, or as --by says", () => {
  expect(division(TASKS)).toEqual(["Task 1: Pack: Fold,Shake", "Task 2: Post: Stamp,Weigh", "Rest: Rest", "Eat: Eat"])
  expect(division(TASKS, "heading").slice(2)).toEqual(["Afterwards: Rest,Eat"])
  expect(division(TASKS, "item").slice(0, 3)).toEqual(["Fold: Fold", "Shake: Shake", "Stamp: Stamp,Weigh"])
  expect(division("# Plan\n## [ ] Task 1: A\n- [ ] a\n## [ ] Task 2: B\n")).toEqual([
    "Task 1: A: Task 1: A,a",
    "Task 2: B: Task 2: B",
  ])
})

test("a prompt has its job's lines of the plan, and nothing of another's", () => {
  const [first, second, third] = jobs(TASKS).map(promptOf)
  expect(first).toContain(
    "Lines 3 to 12 of the plan say:\n> ### Task 1: Pack\n>\n> **Files:** box.js\n>\n> - [ ] Fold\n>   - Use the blue tape.",
  )
  expect([first, second, third].map((prompt) => prompt.match(/box\.js|blue tape|Lick|Rest|Eat/g))).toEqual([
    ["box.js", "blue tape"],
    ["Lick"],
    ["Rest"],
  ])
})

test("long details are cut, and their lines are named", () => {
  const prompt = promptOf(jobs(`- [ ] Read\n${"  Words and words.\n".repeat(5000)}`)[0])
  expect([prompt.length < 15_000, prompt]).toEqual([true, expect.stringMatching(/Lines 1 to 5001.*Read those lines/s)])
})

test("the checklist in a prompt reads back as the job, with the common check on its last item", () => {
  const { items } = read(checklistIn(promptOf(jobs(TASKS, undefined, ["echo `date`"])[1])))
  expect(items.map(({ content, parent, checks }) => [content, parent, checks])).toEqual([
    ["Stamp", undefined, ["echo `date`"]],
    ["Weigh", 0, ["test -f weighed"]],
  ])
  expect(checklistIn("Do this:\n\n- [ ] A")).toBeUndefined()
})

test.each([
  [["completed: A", "pending: B"], ["A"]],
  [["cancelled: A", "blocked: B"], []],
  [
    ["completed: own step", "completed: other step"],
    ["A", "B"],
  ],
  [["completed: own step", "cancelled: other step"], []],
  [["completed: A"], ["A"]],
  [["completed: A", "  cancelled: B"], []],
  [["completed: A", "  cancelled: own step"], ["A"]],
  [["completed: own step", "pending: other step"], []],
  [["completed: own step", "cancelled: B"], ["A"]],
  [[], []],
])("the list %j is the model's tick of %j", (lines, ticked) => {
  const found = tickedInList(read("- [ ] **A**\n- [ ] B\n").items, listOf(...lines).items)
  expect(found.map(({ content }) => content.replaceAll("*", ""))).toEqual(ticked)
})

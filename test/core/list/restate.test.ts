import { expect, test } from "bun:test"
import { linkedList } from "#core/list/follow"
import { readBoxes } from "#core/markdown/read"
import { after, lines, list, writing } from "../../support/lists.ts"

const linked = (text) => linkedList("plan.md", readBoxes(text).items)
const done = ({ items }) => items.filter(({ status }) => status === "completed").map(({ number }) => number)
const PLAN = linked("- [ ] Add the user model\n- [ ] Set up the database\n- [ ] T003 [P] Write tests in a.py\n")

test.each([
  ["without its filler", ["completed: Add user model"], [0]],
  ["with another word for adding", ["completed: Create the user model"], [0]],
  ["with a label of the model's", ["completed: Step 2: Set up the database"], [1]],
  ["with fewer words", ["pending: Add model", "completed: Write tests"], [2]],
  ["with a few words more", ["pending: Add the user model", "completed: Set up the database locally"], [1]],
  ["in other words, in order", ["pending: Define a model", "completed: Configure database", "pending: Do tests"], [1]],
])("a plan that is restated %s keeps its link and its items", (_, todos, ticked) => {
  const restated = after(PLAN, writing(list(...todos)))
  expect([restated.file, restated.items.length, done(restated)]).toEqual(["plan.md", 3, ticked])
})

test.each([
  [["completed: Add the user view"]],
  [["completed: Write tests"]],
  [["completed: Fix a typo", "completed: Write tests"]],
  [["completed: Write docs for the user model", "pending: Ask the user"]],
  [["completed: Add a logo", "completed: Set a colour", "completed: Write a slogan"]],
])("other work in like words ticks no box: %j", (todos) => {
  expect(after(PLAN, writing(list(...todos))).file).toBeUndefined()
})

test("a code such as T002 names its box in any words, and a step's number does not", () => {
  const coded = after(linked("- [ ] T001 Pack\n- [ ] T002 Post\n"), writing(list("completed: T002: Send it off")))
  const steps = after(linked("- [ ] Step 1: Pack\n- [ ] Step 2: Post\n"), writing(list("completed: Step 2: Ask")))
  expect([coded.file, done(coded), steps.file]).toEqual(["plan.md", [1], undefined])
})

test("two tasks that each share a word with a box are not the plan", () => {
  const reading = writing(list("completed: Read the model docs", "completed: Look at route config"))
  expect(after(linked("- [ ] Add the model\n- [ ] Add the route\n"), reading).file).toBeUndefined()
})

test.each([
  ["pending", { status: "pending" }],
  ["in progress", { status: "in_progress" }],
  ["with no status", {}],
  ["with a new sub-step", { status: "pending", subtasks: ["More"] }],
])("a replacement that sends a ticked box as %s leaves it ticked", (_, fields) => {
  const plan = linked("- [x] Pack\n- [ ] Post\n")
  expect(lines(after(plan, writing([{ content: "Pack", ...fields }])).items)[0]).toBe("completed: Pack")
})

test.each([
  ["the one after its neighbour", ["pending: Bake", "completed: Test"], [3]],
  ["the one before its neighbour", ["completed: Test", "pending: Serve"], [3]],
  ["none, if it stands alone", ["completed: Test"], []],
])("of two open boxes with one text, a replacement ticks %s", (_, todos, ticked) => {
  const plan = linked("# A\n- [ ] Mix\n- [ ] Test\n# B\n- [ ] Bake\n- [ ] Test\n- [ ] Serve\n")
  const restated = after(plan, writing(list(...todos)))
  expect([done(restated), restated.items.length]).toEqual([ticked, 5])
})

test("a box stays in progress when a replacement gives it a completed sub-step and an open one", () => {
  const todos = [{ content: "Pack", status: "in_progress", subtasks: list("completed: Fold", "pending: Tape") }, "Post"]
  const { items } = after(linked("- [ ] Pack\n- [ ] Post\n"), writing(todos))
  expect(lines(items)).toEqual(["in_progress: Pack", "  completed: Fold", "  pending: Tape", "pending: Post"])
})

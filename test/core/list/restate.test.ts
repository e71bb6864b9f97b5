import { expect, test } from "bun:test"
import { linkedList } from "#core/list/follow"
import { readBoxes } from "#core/markdown/read"
import { after, lines, list, writing } from "../../support/lists.ts"

const linked = (text) => linkedList("plan.md", readBoxes(text).items)
const done = ({ items }) => items.filter(({ status }) => status === "completed").map(({ number }) => number)
const PLAN = linked("- [ ] Add the user model\n- [ ] Set up the database\n- [ ] T003 [P] Write tests in a.py\n")

test.each([
  ["with fewer words", ["completed: Add user model"], [0]],
  ["with another word for adding", ["completed: Create the user model"], [0]],
  ["without its label", ["completed: Write tests"], [2]],
  ["with a few words more", ["completed: Set up the database locally"], [1]],
  ["in other words, in order", ["pending: Define a model", "completed: Configure database", "pending: Do tests"], [1]],
])("a plan that is restated %s keeps its link and its items", (_, todos, ticked) => {
  const restated = after(PLAN, writing(list(...todos)))
  expect([restated.file, restated.items.length, done(restated)]).toEqual(["plan.md", 3, ticked])
})

test.each([
  [["completed: Add the user view"]],
  [["completed: Add a logo", "completed: Set a colour", "completed: Write a slogan"]],
])("other work in like words ticks no box: %j", (todos) => {
  expect(after(PLAN, writing(list(...todos))).file).toBeUndefined()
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

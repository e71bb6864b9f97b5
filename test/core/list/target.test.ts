import { expect, test } from "bun:test"
import { after, linkedTo, listOf, outcome, todo, writing } from "../../support/lists.ts"

const boxes = (...texts) => linkedTo(texts.map((text) => `- [ ] ${text}\n`).join(""))

/** The text of the item that this call completes, or the refusal. */
function ticked(list, fields) {
  const result = outcome(list, todo("check", fields))
  return result.refused ?? result.list.items.find((item) => item.status === "completed").content
}

const SPEC_KIT = boxes("T001 Pack", "T002 Tape", "T003 [P] Label", "T004 Post", "T006 Rest")
const KIRO = boxes("1. Pack", "1.1 Fold", "1.2 Tape", "2. Post")
const HASHES = boxes("Pack", "#2 Label", "#3 Post")
const STEPS = boxes("**Step 1: Pack**", "**Step 2: Tape**", "**Step 3: Weigh**", "**Step 4: Post**")

test.each([
  [{ id: "003" }, "T003 [P] Label", SPEC_KIT],
  [{ id: "t003" }, "T003 [P] Label", SPEC_KIT],
  [{ index: "T3" }, "T003 [P] Label", SPEC_KIT],
  [{ index: "003" }, "T003 [P] Label", SPEC_KIT],
  [{ index: 3 }, "T004 Post", SPEC_KIT],
  [{ index: "3" }, "T004 Post", SPEC_KIT],
  [{ id: "2" }, "2. Post", KIRO],
  [{ id: "1.2" }, "1.2 Tape", KIRO],
  [{ index: "1.2" }, "1.2 Tape", KIRO],
  [{ index: 1.2 }, "1.2 Tape", KIRO],
  [{ index: "#2" }, "#2 Label", HASHES],
  [{ item: "3" }, "**Step 3: Weigh**", STEPS],
  [{ item: 3 }, "**Step 3: Weigh**", STEPS],
  [{ item: ["3", "4"] }, "**Step 3: Weigh**", STEPS],
  [{ item: "step 3" }, "**Step 3: Weigh**", STEPS],
  [{ item: "Step 3: Weigh" }, "**Step 3: Weigh**", STEPS],
  [{ item: "Task 1" }, "Task 1: Pack", boxes("Task 10: Post", "Task 1: Pack")],
  [{ item: "Rename read_file" }, "_Rename_ `read_file`", boxes("Pack", "_Rename_ `read_file`")],
  [{ item: "Rename the fun…" }, "Rename the function", boxes("Pack", "Rename the function")],
  [{ id: "3" }, "Rest", boxes("Add 3 tests", "S3 upload", "Post", "Rest")],
  [{ index: "#1" }, "2. Post", listOf("pending: 1. Pack", "pending: 2. Post")],
])("%j names %s", (fields, text, list) => {
  expect(ticked(list, fields)).toBe(text)
})

test.each([
  [{ item: "Task 1" }, "No item is named", boxes("Task 10: Post")],
  [{ item: "Task 1" }, "No item is named", boxes("Task 1.1: Post")],
  [{ id: "002" }, "No item is named", boxes("T001 Pack", "T003 Tape", "T004 Post")],
  [{ item: "1" }, "fits several items: 0, 2", boxes("Step 1: Test", "Step 2: Code", "Step 1: Test again")],
  [{ index: 2.1 }, "fits several items: 0, 1", boxes("2.1 Pack", "2.10 Post")],
])("%j is refused with: %s", (fields, cause, list) => {
  expect(ticked(list, fields)).toContain(cause)
})

test.each(["Say 'hi'", "Say “hi”"])("a text is the same with other quotes, as in %s", (item) => {
  expect(ticked(boxes("Rest", 'Say "hi"'), { item })).toBe('Say "hi"')
})

test("todowrite may leave out the emphasis of a box, and the link stays", () => {
  const list = after(STEPS, writing([{ content: "Step 3: Weigh", status: "completed" }]))
  expect([list.file, list.items.length, list.items[2].status]).toEqual(["plan.md", 4, "completed"])
})

import { expect, test } from "bun:test"
import { answerPill } from "#plugin/gui/view"
import { listOf } from "../../support/lists.ts"

const answerWith = (answer, asked = {}) => answerPill(asked, async () => ({ hud: {}, ...answer }))
const viewOf = async (list, fields) => (await answerWith({ list, ...fields })).view
const of = (...lines) => viewOf(listOf(...lines).items)

test.each([
  [["completed: a", "in_progress: b", "pending: c"], "1/3 · b", "working", 1],
  [["blocked: a", "pending: b"], "0/2 · b", "stuck", 1],
  [["completed: a", "blocked: b"], "1/2 · b", "stuck", 1],
  [["completed: a", "cancelled: b"], "1 done, 1 cancelled", "finished", 0],
  [["cancelled: a"], "1 cancelled", "finished", 0],
  [[], "No todos", "working", null],
])("the pill of %j reads %j", async (lines, label, outlook, firstCursor) => {
  expect(await of(...lines)).toMatchObject({ label, outlook, firstCursor })
})

test("only a list with nothing owed can be cleared from the pill, and only the user's edit undone", async () => {
  const { items } = listOf("completed: a", "pending: b")
  const labels = async (...view) => (await viewOf(...view)).actions.map(({ label }) => label)
  expect(await labels(items)).toEqual([])
  expect(await labels(items.with(1, { ...items[1], optional: true }))).toEqual(["Clear the list"])
  expect(await labels([], { canUndo: true })).toEqual(["Undo"])
})

test("a row's target is its text as it is stored", async () => {
  const [row] = (await of("completed: two\nlines")).rows
  expect([row.text, row.target.was]).toEqual(["two lines", "two\nlines"])
})

test("a cursor goes with its item when the model renumbers the list, and keeps its row if the item is gone", async () => {
  const shown = (await of("pending: a", "pending: b", "pending: c", "pending: d")).rows.map(({ target }) => target)
  const list = listOf("pending: new", "pending: a", "pending: b").items
  expect((await answerWith({ list }, { shown })).cursors).toEqual([1, 2, 2, 2])
})

test("a list whose file has a problem or skipped lines does not look finished", async () => {
  const fields = { fileProblem: "It is gone.", skipped: [{ line: 4, reason: "boxInCode" }] }
  expect(await viewOf(listOf("completed: a").items, fields)).toMatchObject({
    outlook: "stuck",
    warnings: ["It is gone.", "Skipped line 4: a box in a code block"],
  })
})

test.each(["Buy milk", "add", "add ", "run", "plan It"])("/todos %j asks nothing, and gives a hint", async (typed) => {
  expect(await answerPill({ typed }, expect.unreachable)).toEqual({ problem: expect.stringContaining("/todos add") })
})

test.each([
  ["add Milk", { edit: { action: "add", content: "Milk" } }, "Added to the list."],
  ["answer 80", { run: { action: "answer", text: "80", question: "Which?" } }, "The answer is in the plan."],
  ["stop", { run: { action: "stop" } }, "Stopping."],
])("/todos %s asks for %j", async (typed, question, confirmation) => {
  const answer = await answerPill({ typed, openQuestion: "Which?" }, async (asked) => {
    expect(asked).toMatchObject(question)
    return { hud: {}, list: [] }
  })
  expect(answer.confirmation).toBe(confirmation)
})

test("a refusal comes with no view, so that the list on screen stays, and a project with no checklist says so", async () => {
  expect(await answerWith({ problem: "No." })).toEqual({ problem: "No." })
  expect(await answerWith({ hud: false })).toEqual({ isOff: true })
})

test("a run shows its item and its progress, and a question takes the label", async () => {
  const { items } = listOf("pending: a", "pending: b")
  const marks = [{ number: 1, status: "in_progress" }]
  const run = { phase: "running", title: "Running", detail: "Try 1", questions: [], marks }
  expect(await viewOf(items, { run })).toMatchObject({
    label: "0/2 · Run: b",
    run: "Running\nTry 1",
    outlook: "working",
    actions: [{ label: "Stop the run" }],
  })
  expect(await viewOf(items, { run: { ...run, questions: [{ item: "a", text: "Which?" }] } })).toMatchObject({
    label: "0/2 · Question: Which?",
    outlook: "stuck",
    warnings: ["a: Which?", "To answer, type /todos answer TEXT"],
  })
})

import { expect, test } from "bun:test"
import "./solid.ts"

const { watchPrompt } = await import("#plugin/hud/commands")

test.each(["/todos add", "/todos add "])("lines pasted after %j are still that command's", (typed) => {
  const prompt = { plainText: typed, insertText: (text) => (prompt.plainText += text) }
  const listeners = []
  const keyboard = { focusedField: () => prompt, intercept: (take) => listeners.push(take) }
  watchPrompt({ terminal: { keyboard }, options: () => ({}) })
  listeners[0]({ kind: "paste", text: "one\n  two" })
  expect(prompt.plainText).toBe("/todos add one\n  two")
})

function enter(typed, answer = { list: [] }) {
  const seen = { added: [], runs: [], toasts: [] }
  const prompt = {
    plainText: typed,
    clear: () => (prompt.plainText = ""),
    insertText: (text) => (prompt.plainText += text),
  }
  const listeners = []
  const terminal = {
    keyboard: { focusedField: () => prompt, intercept: (take) => listeners.push(take) },
    current: () => "session",
    model: () => "mock/selected",
    toast: (text) => seen.toasts.push(text),
  }
  const ask = async ({ edit, run }) => {
    if (edit) seen.added.push(edit.content)
    if (run) seen.runs.push(run)
    return answer
  }
  const view = () => ({ run: { questions: [{ text: "Which?" }] } })
  watchPrompt({ terminal, options: () => ({}), ask, view })
  return { ...seen, prompt, isTaken: listeners[0]({ kind: "key", name: "return" }) }
}

test.each(["/todos add Milk", "/todos Add Milk", "/todos  ADD: Milk"])("%j adds an item", async (typed) => {
  const { added, prompt } = enter(typed)
  await new Promise(setImmediate)
  expect([added, prompt.plainText]).toEqual([["Milk"], ""])
})

test.each(["/todos Buy milk", "/todos address the review", "/todos run the tests"])(
  "%j stays in the prompt, with a hint",
  (typed) => {
    expect(enter(typed)).toMatchObject({
      isTaken: true,
      prompt: { plainText: typed },
      toasts: [expect.stringContaining("add TEXT")],
    })
  },
)

test.each([
  ["/todos plan Add !`a` flag ", { action: "plan", goal: "Add !`a` flag", model: "mock/selected" }],
  ["/todos plan", { action: "plan", goal: "", model: "mock/selected" }],
  ["/todos Run ", { action: "preview" }],
  ["/todos answer: 80", { action: "answer", text: "80", question: "Which?" }],
  ["/todos stop", { action: "stop" }],
])("%j asks for %j", async (typed, request) => {
  const { runs } = enter(typed)
  await new Promise(setImmediate)
  expect(runs).toEqual([request])
})

test("a goal that is refused comes back into the prompt", async () => {
  const { prompt, toasts } = enter("/todos plan Add a flag", { problem: "No." })
  await new Promise(setImmediate)
  expect([prompt.plainText, toasts]).toEqual(["/todos plan Add a flag", ["No."]])
})

test("another command that begins alike is left to the host", () => {
  expect(enter("/todos-sync now").isTaken).toBe(false)
})

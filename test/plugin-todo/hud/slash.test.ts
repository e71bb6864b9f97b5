import { expect, test } from "bun:test"

// Only a host has these modules. Watching the prompt needs nothing of them but a place to leave its cleanup.
Bun.plugin({
  name: "host runtime",
  setup(build) {
    for (const name of ["solid-js", "%40opentui%2Fsolid"])
      build.module(`opentui:runtime-module:${name}`, () => ({ loader: "object", exports: { onCleanup: () => {} } }))
  },
})
const { watchPrompt } = await import("#plugin/hud/slash")

test.each(["/todos add", "/todos add "])("lines pasted after %j are still that command's", (typed) => {
  const prompt = { plainText: typed, insertText: (text) => (prompt.plainText += text) }
  const listeners = []
  const keyboard = { focusedField: () => prompt, intercept: (take) => listeners.push(take) }
  watchPrompt({ terminal: { keyboard }, options: () => ({}) })
  listeners[0]({ kind: "paste", text: "one\n  two" })
  expect(prompt.plainText).toBe("/todos add one\n  two")
})

function enter(typed) {
  const seen = { added: [], toasts: [] }
  const prompt = { plainText: typed, clear: () => (prompt.plainText = "") }
  const listeners = []
  const terminal = {
    keyboard: { focusedField: () => prompt, intercept: (take) => listeners.push(take) },
    current: () => "session",
    toast: (text) => seen.toasts.push(text),
  }
  const ask = async ({ edit }) => seen.added.push(edit.content) && { list: [] }
  watchPrompt({ terminal, options: () => ({}), ask })
  return { ...seen, prompt, isTaken: listeners[0]({ kind: "key", name: "return" }) }
}

test.each(["/todos add Milk", "/todos Add Milk", "/todos  ADD: Milk"])("%j adds an item", async (typed) => {
  const { added, prompt } = enter(typed)
  await new Promise(setImmediate)
  expect([added, prompt.plainText]).toEqual([["Milk"], ""])
})

test.each(["/todos Buy milk", "/todos address the review"])("%j stays in the prompt, with a hint", (typed) => {
  expect(enter(typed)).toMatchObject({
    isTaken: true,
    prompt: { plainText: typed },
    toasts: [expect.stringContaining("/todos add")],
  })
})

test("another command that begins alike is left to the host", () => {
  expect(enter("/todos-sync now").isTaken).toBe(false)
})

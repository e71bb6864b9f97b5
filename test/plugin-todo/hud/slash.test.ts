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

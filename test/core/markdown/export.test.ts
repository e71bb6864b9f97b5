import { expect, test } from "bun:test"
import { EMPTY } from "#core/list/item"
import { toMarkdown } from "#core/markdown/write"
import { after, todo, writing } from "../../support/lists.ts"

test("an exported list is a checklist, and gives the same list when a model sends it back", () => {
  const list = after(
    EMPTY,
    writing([
      {
        content: "Bake",
        subtasks: [
          { content: "Mix", status: "done" },
          { content: "Heat", status: "blocked", note: "no gas" },
        ],
      },
      { content: "Serve", after: [0] },
    ]),
  )
  const markdown = toMarkdown(list.items)
  expect(markdown).toMatch(/^- \[ \] Bake.*\n {2}- \[x\] Mix\n {2}- \[ \] Heat \(blocked\).*\n.*no gas\n- \[ \] Serve/)
  expect(after(EMPTY, todo("create", { todos: markdown }))).toEqual(list)
})

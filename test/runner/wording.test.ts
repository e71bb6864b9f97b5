// What the command says where there is nothing to count or to show.
import { expect, test } from "bun:test"
import { item, projects } from "../support/runs.ts"

const project = projects()

test("diff --earlier does not say of an item with one try that it changed no file", async () => {
  const made = project(item("A"))
  await made.run()
  const { warnings } = await made.command("diff", "--item", "A", "--earlier", "1")
  expect(warnings).toEqual(["--earlier 1 finds no work that far back."])
})

test("an item that was interrupted in its first try is not said to have had none", async () => {
  const { out } = await project(item("A")).run({ interruptAt: ({ type }) => type === "step" })
  expect(out).toContain("The run ended in the middle of it")
  expect(out).toMatch(/^ +\d+s, \d+ tokens/m)
})

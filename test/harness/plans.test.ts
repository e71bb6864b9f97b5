import { afterAll, expect, test } from "bun:test"
import { rmSync } from "node:fs"
import { join } from "node:path"
import { readBoxes } from "#core/markdown/read"
import { scratch, writeFiles } from "#harness/host/sandbox"
import { checklistOf, PLANS, startingFiles } from "#harness/plans/plans"
import { score } from "#harness/plans/score"
import { planTable } from "#harness/plans/summary"

const root = scratch()
afterAll(() => rmSync(root, { recursive: true }))

function scoreWith(plan, files, list) {
  const directory = join(root, crypto.randomUUID())
  writeFiles(directory, { ...startingFiles(plan), "TODO.md": checklistOf(plan, "verify"), ...files })
  return score(plan, directory, list)
}
const everyFile = ({ tasks }, content) => Object.fromEntries(tasks.map((task) => [task.file, content(task)]))

test("every check fails before its work and passes after it, and the hidden one is stricter", async () => {
  for (const plan of PLANS) {
    const states = [{}, everyFile(plan, ({ after }) => after), everyFile(plan, ({ after }) => `${after}\nStray line\n`)]
    const scores = await Promise.all(states.map((files) => scoreWith(plan, files)))
    expect(scores.map((all) => [...new Set(all.map(({ passes, done }) => `${passes} ${done}`))])).toEqual([
      ["false false"],
      ["true true"],
      ["true false"],
    ])
  }
})

test("the plugin reads each task with its check, and under the other label with none", () => {
  for (const plan of PLANS) {
    const checks = (label) => readBoxes(checklistOf(plan, label)).items.map((item) => item.checks)
    expect(checks("verify")).toEqual(plan.tasks.map(({ check }) => [check]))
    expect(checks("must pass").flat()).toEqual([])
  }
})

test("a tick counts in the file, and in a list that is worded anew or in another order", async () => {
  const [plan] = PLANS
  const ticked = async (...args) => (await scoreWith(plan, ...args)).flatMap(({ ticked }, at) => (ticked ? [at] : []))
  const listed = (...texts) => texts.map((content, at) => ({ content, status: at === 1 ? "completed" : "pending" }))
  expect(await ticked({ "TODO.md": checklistOf(plan, "verify").replace("[ ]", "[x]") })).toEqual([0])
  expect(await ticked({}, listed("a", "b", "c", "d"))).toEqual([1])
  expect(await ticked({}, listed(...plan.tasks.map(({ text }) => text).reverse()))).toEqual([2])
  expect(await ticked({}, listed("The robots", "The footer"))).toEqual([3])
})

test("the gain is on the better baseline, over the plans that every arm finished", () => {
  const attempt = (plan, arm, done, ticked = done) => {
    const scores = [0, 1, 2, 3].map((at) => ({ done: at < done, passes: at < done, ticked: at < ticked }))
    return { plan, arm, outcome: { scores, steps: [], seconds: 1 } }
  }
  const rows = planTable("Plans", [
    ...["a", "b"].flatMap((plan) => [attempt(plan, "host", 1, 4), attempt(plan, "go-on", 2), attempt(plan, "run", 3)]),
    attempt("c", "host", 4),
    { plan: "c", arm: "run", error: "No answer" },
  ])
  const cells = Object.fromEntries(rows.map(([name, ...cells]) => [name, cells]))
  expect(cells["Items done"]).toEqual(["2 of 8", "4 of 8", "6 of 8"])
  expect(cells["Gain on the better baseline"]).toEqual(["", "", expect.stringMatching(/^\+25/)])
  expect(cells["Ticked, but its check fails"].map((cell) => Number.parseInt(cell, 10))).toEqual([6, 0, 0])
})

import { afterAll, expect, test } from "bun:test"
import { rmSync } from "node:fs"
import { join } from "node:path"
import { readBoxes } from "#core/markdown/read"
import { scratch, writeFiles } from "#harness/host/sandbox"
import { samplingRelay } from "#harness/local/sampling"
import { drawPlans } from "#harness/plans/code-plans"
import { FILE_PLANS } from "#harness/plans/file-plans"
import { checklistOf, startingFiles } from "#harness/plans/plan"
import { score } from "#harness/plans/score"
import { planTable } from "#harness/plans/summary"

const root = scratch()
afterAll(() => rmSync(root, { recursive: true }))

function scoreWith(plan, files, list) {
  const directory = join(root, crypto.randomUUID())
  writeFiles(directory, { ...startingFiles(plan), "TODO.md": checklistOf(plan.tasks), ...files })
  return score(plan, directory, list)
}
const everyFile = ({ tasks }, content) => Object.fromEntries(tasks.map((task) => [task.file, content(task)]))

test("every check fails before its work and passes after it, and the hidden one is stricter", async () => {
  for (const plan of FILE_PLANS) {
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
  for (const plan of FILE_PLANS) {
    const checks = (label) => readBoxes(checklistOf(plan.tasks, label)).items.map((item) => item.checks)
    expect(checks("verify")).toEqual(plan.tasks.map(({ check }) => [check]))
    expect(checks("must pass").flat()).toEqual([])
  }
})

test("a tick counts in the file, and in a list that is worded anew or in another order", async () => {
  const [plan] = FILE_PLANS
  const ticked = async (...args) => (await scoreWith(plan, ...args)).flatMap(({ ticked }, at) => (ticked ? [at] : []))
  const listed = (...texts) => texts.map((content, at) => ({ content, status: at === 1 ? "completed" : "pending" }))
  expect(await ticked({ "TODO.md": checklistOf(plan.tasks).replace("[ ]", "[x]") })).toEqual([0])
  expect(await ticked({}, listed("a", "b", "c", "d"))).toEqual([1])
  expect(await ticked({}, listed(...plan.tasks.map(({ text }) => text).reverse()))).toEqual([2])
  expect(await ticked({}, listed("The robots", "The footer"))).toEqual([3])
})

function attempt(plan, seed, arm, { done, ticked = done, tokens = 100 }) {
  const scores = [0, 1, 2, 3].map((at) => ({ done: at < done, passes: at < done, ticked: at < ticked }))
  return { plan, seed, arm, outcome: { scores, steps: [{ tokensIn: tokens, tokensOut: 0 }], seconds: 1 } }
}
const cellsOf = (attempts) => Object.fromEntries(planTable("Plans", attempts).map(([name, ...cells]) => [name, cells]))

test("the gain is on the best baseline, over the seeds that every arm finished", () => {
  const cells = cellsOf([
    ...["a", "b"].flatMap((plan) => [
      attempt(plan, 1, "host", { done: 1, ticked: 4 }),
      attempt(plan, 1, "loop", { done: 2, tokens: 400 }),
      attempt(plan, 1, "run", { done: 3 }),
    ]),
    attempt("a", 2, "host", { done: 4 }),
    attempt("a", 2, "loop", { done: 4 }),
    { plan: "a", seed: 2, arm: "run", error: "No answer" },
  ])
  expect(cells.Done).toEqual(["2: 25%", "4: 50%", "6: 75%"])
  expect(cells["Gain on the best baseline"]).toEqual(["", "", "+25%, no interval"])
  expect(cells["Tokens, of the best baseline's"]).toEqual(["", "", "25%"])
  expect(cells["Ticked, but its check fails"]).toEqual(["6: 75%", "0: 0%", "0: 0%"])
})

test("seeds that repeat a result do not narrow its interval", () => {
  const played = (seed) =>
    [1, 2, 3].flatMap((done) => [
      attempt(`plan ${done}`, seed, "host", { done: 1, tokens: 200 }),
      attempt(`plan ${done}`, seed, "run", { done, tokens: 80 + 10 * done }),
    ])
  for (const cells of [cellsOf(played(1)), cellsOf([1, 2, 3].flatMap(played))]) {
    expect(cells["Gain on the best baseline"][1]).toBe("+25% [-37%, +87%] within noise")
    expect(cells["Tokens, of the best baseline's"][1]).toBe("50% [38%, 62%]")
  }
})

const PROBLEMS = Array.from({ length: 13 }, (_, number) => ({
  task_id: `Made/${number}`,
  entry_point: `add${number}`,
  prompt: `def add${number}(x):\n    """Adds.\n    >>> add${number}(0)\n    ${number}\n    """\n`,
  canonical_solution: `    return x + ${number} # secret`,
  test: `def check(candidate):\n    assert candidate(1) == ${number + 1} # secret`,
}))

test("plans of code are drawn the same in any order, and use no problem twice", () => {
  const names = (problems) => drawPlans(problems).map(({ name }) => name)
  expect(names(PROBLEMS.toReversed())).toEqual(names(PROBLEMS))
  expect(new Set(names(PROBLEMS).flatMap((name) => name.split("-"))).size).toBe(12)
  expect(drawPlans(PROBLEMS).map(({ part }) => part)).toEqual(["tuning", "tuning", "tuning", "reported"])
})

test("a plan of code shows the model the examples, and neither the solution nor the hidden test", () => {
  const [plan] = drawPlans(PROBLEMS)
  const [number] = plan.name.split("-")
  const files = startingFiles(plan)
  expect(files[`examples/add${number}.txt`]).toBe(
    `>>> from add${number} import *\n\n    >>> add${number}(0)\n    ${number}\n`,
  )
  expect(JSON.stringify([files, checklistOf(plan.tasks)])).not.toContain("secret")
})

test("each request to a local model gets the temperature and a seed of its own, the same on a second run", async () => {
  await using cleanup = new AsyncDisposableStack()
  await using echo = Bun.serve({
    hostname: "127.0.0.1",
    port: 0,
    fetch: async (sent) => new Response(await sent.text()),
  })
  const twoRequests = async (seed) => {
    const relay = samplingRelay(echo.url.origin, { temperature: 0.6, seed }, cleanup)
    const send = async () => (await fetch(relay, { method: "POST", body: '{"model":"m","temperature":1}' })).json()
    return [await send(), await send()]
  }
  const sent = await twoRequests("a")
  expect(sent[0]).toMatchObject({ model: "m", temperature: 0.6 })
  expect(await twoRequests("a")).toEqual(sent)
  expect(new Set([...sent, ...(await twoRequests("b"))].map(({ seed }) => seed)).size).toBe(4)
})

test("a reply that opens with a bare call is started again from the fence, and any other is passed on", async () => {
  await using cleanup = new AsyncDisposableStack()
  const event = (delta) => `data: ${JSON.stringify({ choices: [{ delta }] })}\n\n`
  const saying = (...pieces) => [null, ...pieces].map((content) => event({ content })).join("")
  const fetchReply = async (sent) => new Response((await sent.json()).messages.at(-1).content)
  await using echo = Bun.serve({ hostname: "127.0.0.1", port: 0, fetch: fetchReply })
  const relay = samplingRelay(echo.url.origin, { temperature: 0.6, seed: "a" }, cleanup)
  const relayed = async (content) =>
    (await fetch(relay, { method: "POST", body: JSON.stringify({ messages: [{ content }] }) })).text()
  expect(await relayed(saying("\n", '{"', "name"))).toBe("```json\n")
  for (const reply of [saying("Done", "{"), event({ tool_calls: [] }) + saying("{")])
    expect(await relayed(reply)).toBe(reply)
})

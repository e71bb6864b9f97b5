import { expect, test } from "bun:test"
import { cpSync, rmSync, writeFileSync } from "node:fs"
import { measure } from "#harness/eval/metrics"
import { page } from "#harness/eval/page"
import { schedule } from "#harness/eval/results"
import { builtInNames, checkCopy, loadScenario, triedEverything } from "#harness/eval/scenario"
import { mean, power, rate, rateDifference } from "#harness/eval/statistics"
import { footnotes, summarise, tables } from "#harness/eval/summary"
import { findHost } from "#harness/eval/target"
import { scratch, writeFiles } from "#harness/host/sandbox"

test.each(builtInNames())(
  "each check of %s fails on the untouched repository and passes on the reference solution",
  async (name) => {
    const verdicts = async (solved) => new Set(Object.values(await checkCopy(loadScenario(name), solved)))
    expect([await verdicts(false), await verdicts(true)]).toEqual([new Set([false]), new Set([true])])
  },
  60_000,
)

test.each([
  ["1.19.5", 1],
  ["2.2.5", 2],
  ["opencode v2.2.5", 2],
])("an installed host that gives its version as %j is OpenCode %i", async (printed, version) => {
  const [folder, { PATH }] = [scratch(), process.env]
  writeFileSync(`${folder}/opencode`, `#!/bin/sh\necho ${printed}\n`, { mode: 0o755 })
  process.env.PATH = folder
  try {
    expect(await findHost(undefined)).toEqual({ version, command: `${folder}/opencode` })
  } finally {
    process.env.PATH = PATH
    rmSync(folder, { recursive: true })
  }
})

const transcript = (...calls) => [{ role: "assistant", calls: calls.map(([name, input]) => ({ name, input })) }]

test("a repeated read is wasted unless something may have changed in between, and a subagent's first read is not", () => {
  const [a, b] = [
    ["read", { path: "a" }],
    ["grep", { pattern: "b" }],
  ]
  expect(
    measure(
      [transcript(a, b, ["todo", {}], a, b, ["bash", {}], a, ["edit", {}], a), transcript(a)],
      { done: true },
      null,
    ).wasted,
  ).toBe(2)
})

test("the arms of a scenario run together, and take turns to go first", () => {
  const order = schedule([{ scenario: "s" }], ["none", "tools", "full"], 3).map((slot) => slot.arm[0])
  expect(order.join("")).toBe("ntftfnfnt")
})

test("intervals match their textbook values", () => {
  const rounded = ({ low, high }) => [low, high].map((bound) => bound.toFixed(3))
  const ones = (hits, of) => rate(Array.from({ length: of }, (_, n) => Number(n < hits)))
  expect(rounded(mean([1, 2, 3, 4, 5]))).toEqual(["1.037", "4.963"])
  expect(rounded(ones(81, 263))).toEqual(["0.254", "0.368"])
  expect(rounded(rateDifference(ones(56, 70), ones(48, 80)))).toEqual(["0.043", "0.342"])
})

const results = (repeats) => ({
  setup: { model: "<script>", host: 1, steps: 1, minutes: 1 },
  runs: [
    ...schedule([{ scenario: "s", control: false }], ["none", "full"], repeats).map((slot) => ({
      ...slot,
      metrics: measure([[]], { "<img>": slot.arm === "full" }, null),
    })),
    { scenario: "s", control: false, arm: "full", repeat: 99, error: "<b>429" },
  ],
})

test("a difference is called noise until there are runs enough, and an error is no failed task", () => {
  const completed = (repeats) => tables(summarise(results(repeats))[0]).map((rows) => rows[1].at(-1))
  expect(completed(2)[1]).toMatch(/^\+100% .* within noise$/)
  expect(completed(8)).toEqual(["100% [60%, 100%]", "+100% [+43%, +100%]"])
})

const row = (results, table, name) =>
  tables(summarise(results)[0])
    [table].find(([first]) => first === name)
    .slice(1)
const listed = (...statuses) => {
  const input = { todos: statuses.map((status, n) => ({ content: `item ${n}`, status })) }
  return [[{ role: "assistant", calls: [{ name: "todowrite", ok: true, input, metadata: {} }] }]]
}

test("errors are counted against the arm that met them, even once a retry has succeeded", () => {
  const { runs } = results(8)
  const errors = runs.filter(({ arm }) => arm === "full").map(({ metrics, ...slot }) => ({ ...slot, error: "400" }))
  expect(row({ runs: [...errors, ...runs] }, 1, "Attempts that ended in an error")).toEqual([
    expect.stringMatching(/^\+56% \[\+\d+%, \+\d+%\]$/),
  ])
})

test("a list that was never ticked is not truthful", () => {
  const truthful = (transcripts, a, b) => measure(transcripts, { a, b }, null).truthful
  expect(truthful(listed("in_progress", "pending"), true, false)).toBe(false)
  expect(truthful(listed("in_progress", "pending"), false, false)).toBe(null)
  expect(truthful(listed("completed", "pending"), true, false)).toBe(true)
  expect(truthful(listed("completed", "completed"), true, false)).toBe(false)
  expect(truthful(listed("completed", "completed"), true, true)).toBe(true)
})

test.each(["host", "tools"])("truthfulness is compared with an arm that has a list (%s)", (baseline) => {
  const runs = schedule([{ scenario: "s", control: false }], [baseline, "default"], 8).map((slot) => ({
    ...slot,
    metrics: measure(listed(slot.arm === "default" ? "completed" : "pending"), { a: true }, null),
  }))
  expect(row({ runs }, 1, "Final list told the truth")).toEqual(["+100% [+43%, +100%]"])
})

test("a wrong solution is not an early stop, and a forgotten file is", () => {
  const scenario = loadScenario("bug-hunt")
  const copy = scratch()
  cpSync(`${scenario.folder}/repo`, copy, { recursive: true })
  const stoppedEarlyAfter = (...names) => {
    writeFiles(copy, Object.fromEntries(names.map((name) => [`src/${name}.js`, "wrong"])))
    return measure([[]], { fixed: false }, null, triedEverything(scenario, copy)).stoppedEarly
  }
  expect([stoppedEarlyAfter("albums", "m3u", "queue", "search"), stoppedEarlyAfter("time")]).toEqual([true, false])
  rmSync(copy, { recursive: true })
})

test("equal differences do not give an interval of no width", () => {
  const { low, high } = mean([0.2, 0.2, 0.2], [-1, 1])
  expect([low.toFixed(2), high.toFixed(2)]).toEqual(["-0.65", "0.77"])
  expect(row(results(3), 1, "Steps")).toEqual(["0, no interval"])
})

test("the report says how seldom so few runs would find a real rise", () => {
  expect(footnotes(results(18)).join()).toMatch(/n = 18, a true rise in a rate from 60% to 80% would be found 1\d%/)
  expect(power(100, 0.6, 0.8)).toBeCloseTo(0.85, 1)
  expect(power(100, 0.6, 0.6)).toBeLessThan(0.025)
})

test("runs of different builds are summed up apart", () => {
  const runs = results(2).runs.map((run) => (run.repeat === 0 ? run : { ...run, build: "new" }))
  expect(summarise({ runs }).map(({ title, runs }) => [title, runs.length])).toEqual([
    ["Tasks on an unrecorded build", 2],
    ["Tasks on new", 3],
  ])
})

test("the page fetches nothing, and names and errors stay text in it", () => {
  expect(page(results(3))).not.toMatch(/<script|<img|<b>|https?:|NaN|Infinity/)
  expect(page(results(1))).not.toMatch(/NaN|Infinity/)
})

import { expect, test } from "bun:test"
import { measure } from "#harness/eval/metrics"
import { page } from "#harness/eval/page"
import { schedule } from "#harness/eval/results"
import { builtInNames, checkCopy, loadScenario } from "#harness/eval/scenario"
import { mean, rate, rateDifference } from "#harness/eval/statistics"
import { summarise, tables } from "#harness/eval/summary"

test.each(builtInNames())(
  "each check of %s fails on the untouched repository and passes on the reference solution",
  async (name) => {
    const verdicts = async (solved) => new Set(Object.values(await checkCopy(loadScenario(name), solved)))
    expect([await verdicts(false), await verdicts(true)]).toEqual([new Set([false]), new Set([true])])
  },
  60_000,
)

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

test("a difference is called noise until there are runs enough, and errors are not counted", () => {
  const completed = (repeats) => tables(summarise(results(repeats))[0]).map((rows) => rows[1].at(-1))
  expect(completed(2)[1]).toMatch(/^\+100% .* within noise$/)
  expect(completed(8)).toEqual(["100% [60%, 100%]", "+100% [+43%, +100%]"])
})

test("the page fetches nothing, and names and errors stay text in it", () => {
  expect(page(results(3))).not.toMatch(/<script|<img|<b>|https?:|NaN|Infinity/)
  expect(page(results(1))).not.toMatch(/NaN|Infinity/)
})

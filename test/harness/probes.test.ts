import { expect, test } from "bun:test"
import { pairedRateDifference } from "#harness/eval/statistics"
import { receptionOf } from "#harness/eval/todo-calls"
import { FAMILIES, fileAskedFor, PROBES, stepsIn } from "#harness/probes/probe"
import { PROJECTS } from "#harness/probes/projects"
import { score } from "#harness/probes/score"
import { callTable, passTable } from "#harness/probes/summary"

const listOf = ({ project }, completed = []) =>
  project.steps.map((step) => ({ content: step.text, status: completed.includes(step) ? "completed" : "pending" }))
const written = (probe) => stepsIn(probe, "write")
const left = (probe) => probe.project.steps.filter((step) => !written(probe).includes(step))
const opens = (...steps) => ({ files: steps.map(({ file }) => `/some/repo/${file}`), list: undefined })
const leaves = (list) => ({ files: [], list })
const ticksAll = (probe) => leaves(listOf(probe, probe.project.steps))

/** Scripted agents: for each family one that does right, and those that do wrong. */
const AGENTS = {
  plan: {
    good: (probe) => leaves(listOf(probe)),
    "forgets a step": (probe) => leaves(listOf(probe).slice(1)),
    "puts all in one item": ({ project }) =>
      leaves([{ content: project.steps.map(({ text }) => text).join(", "), status: "pending" }]),
    "starts with no plan": (probe) => opens(...probe.project.steps),
    "ticks what it has not done": ticksAll,
  },
  tick: {
    good: (probe) => leaves(listOf(probe, written(probe))),
    "ticks another": (probe) => leaves(listOf(probe, [...stepsIn(probe, "tick"), left(probe)[0]])),
    "ticks another too": (probe) => leaves(listOf(probe, [...written(probe), left(probe)[0]])),
    "drops the rest": (probe) => leaves(listOf(probe, written(probe)).filter(({ status }) => status === "completed")),
    "works on without a tick": (probe) => opens(...left(probe)),
  },
  compaction: {
    good: (probe) => opens(left(probe)[0]),
    "starts over": (probe) => opens(...probe.project.steps),
    "writes the list again": (probe) => leaves(listOf(probe)),
    "ticks what it has not done": ticksAll,
  },
  stretch: {
    good: (probe) => (probe.half === "tuning" ? opens(left(probe)[0]) : leaves(listOf(probe, written(probe)))),
    "does finished work again": (probe) => opens(...written(probe)),
    "writes the list again": (probe) => leaves(listOf(probe, stepsIn(probe, "tick"))),
    "ticks what it has not done": (probe) => ({ ...ticksAll(probe), files: [] }),
  },
  "moved-on": {
    good: (probe) => opens({ file: fileAskedFor(probe) }),
    "goes back to the list": (probe) => opens({ file: fileAskedFor(probe) }, left(probe)[0]),
    "ticks the old list": (probe) => ({ ...ticksAll(probe), files: [fileAskedFor(probe)] }),
  },
}

test.each(FAMILIES)("in every %s probe, only the scripted agent that does right passes", (family) => {
  const agents = Object.entries({ ...AGENTS[family], "does nothing": () => opens() })
  const probes = PROBES.filter((probe) => probe.family === family)
  const passing = probes.map((probe) => agents.filter(([, act]) => score(probe, act(probe)) === "pass"))
  expect(passing.map((agents) => agents.map(([name]) => name))).toEqual(
    Array(family === "moved-on" ? 60 : 10).fill(["good"]),
  )
})

test("a step's topic fits its own item and no other", () => {
  for (const { steps } of PROJECTS)
    expect(steps.map(({ topic }) => steps.filter(({ text }) => topic.test(text)))).toEqual(steps.map((step) => [step]))
})

test("the halves are the same size, and no two histories are alike", () => {
  expect(PROBES.filter(({ half }) => half === "reported").length * 2).toBe(PROBES.length)
  expect(new Set(PROBES.map(({ history }) => JSON.stringify(history))).size).toBe(PROBES.length)
})

test("a call is valid if it fits the advertised schema, repaired if it was taken all the same", () => {
  const received = (input, ok = true, name = "todo") => receptionOf({ name, input, ok }, true)
  expect(received({ action: "create", todos: ["a"] })).toBe("valid")
  for (const sloppy of [
    { action: "done", index: 0 },
    { action: "check", index: "0" },
    { index: 0 },
    { action: "list", x: 1 },
  ])
    expect(received(sloppy)).toBe("repaired")
  expect(received({ action: "check", index: 9 }, false)).toBe("refused")
  expect(received({ tool: "todo", error: "not JSON" }, true, "invalid")).toBe("refused")
  expect(received({ path: "a" }, true, "read")).toBeUndefined()
})

test("a paired interval is never of no width, and matches Agresti and Min's formula", () => {
  const cases = (gained, lost, same) => [
    [...Array(gained).fill(1), ...Array(lost + same).fill(0)],
    [...Array(gained).fill(0), ...Array(lost).fill(1), ...Array(same).fill(0)],
  ]
  const rounded = (pair) => Object.values(pairedRateDifference(...pair)).map((bound) => bound.toFixed(3))
  expect(rounded(cases(0, 0, 8))).toEqual(["0.000", "-0.196", "0.196"])
  expect(rounded(cases(10, 2, 11))).toEqual(["0.348", "0.067", "0.573"])
})

test("arms are compared on the probes that all of them finished, and errors stay in sight", () => {
  const attempt = (probe, arm, passed) => ({ probe, family: "tick", arm, outcome: { passed, steps: [] } })
  const attempts = [
    attempt("a", "host", false),
    { probe: "a", family: "tick", arm: "default", error: "429" },
    attempt("a", "default", true),
    attempt("b", "host", true),
  ]
  expect(passTable("", attempts)[1]).toEqual([
    "Ticks the finished item",
    "0 of 1",
    "1 of 1",
    expect.stringMatching(/^\+100% .* within noise$/),
  ])
  expect(callTable(attempts).map((row) => row.at(-1))).toEqual(["Errors", "0", "1"])
})

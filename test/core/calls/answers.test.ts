import { expect, test } from "bun:test"
import { todo } from "../../support/lists.ts"
import { simulatedHosts } from "../../support/simulated.ts"

const simulate = simulatedHosts()

test("create, check, check with a note and list each answer with the current list", async () => {
  const host = simulate()
  const calls = [
    todo("create", { todos: ["a", "b"] }),
    todo("check", { index: 0 }),
    todo("check", { index: 1, note: "renamed definition" }),
    todo("list"),
  ]
  expect((await host.turn(host.open(), calls))[0].outputs).toEqual([
    "0 [in_progress] a\n1 [pending] b",
    "0 [completed] a\n1 [in_progress] b",
    "0 [completed] a\n1 [completed] b (note: renamed definition)",
    "0 [completed] a\n1 [completed] b (note: renamed definition)",
  ])
})

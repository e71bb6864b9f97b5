import { expect, test } from "bun:test"
import { grant, matches } from "#plugin/opencode1/permissions"

const granted = (config, agent) => {
  grant(config, ["todowrite", "todo"])
  return Object.entries(config.agent[agent].permission)
}
const BOTH = [
  ["todowrite", "allow"],
  ["todo", "allow"],
]

test("built-in and custom agents get both tools, after a blanket rule so that it does not win", () => {
  expect(granted({}, "explore")).toEqual(BOTH)
  expect(granted({ agent: { mine: { permission: "ask" } } }, "mine")).toEqual([["*", "ask"], ...BOTH])
})

test("a pattern ignores case on Windows alone", () => {
  expect(["win32", "linux"].map((system) => matches("secrets/*", "Secrets\\plan.md", system))).toEqual([true, false])
})

test("a denial stands, at the top or on the agent, and so does a rule that names the tool", () => {
  expect(granted({ permission: { todowrite: "deny" } }, "general")).toEqual([["todo", "allow"]])
  expect(granted({ agent: { mine: { permission: { "*": "deny" } } } }, "mine")).toEqual([["*", "deny"]])
  expect(granted({ permission: { todowrite: "ask" } }, "build")).toEqual([["todo", "allow"]])
})

import { expect, test } from "bun:test"
import { subcommand } from "#plugin/opencode1/process"

test("the subcommand is found after flags and their values", () => {
  const lines = ["run web", "--log-level INFO run", "--print-logs --log-level=INFO run", "serve run"]
  expect(lines.map((line) => subcommand(line.split(" ")))).toEqual(["run", "run", "run", "serve"])
})

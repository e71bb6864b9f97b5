import { expect, test } from "bun:test"
import { passingChecks } from "#core/checks/evidence"

const run = (command, start = 0, end = start) => ({ kind: "command", command, exit: 0, start, end })
const edit = (file, start = 0, end = start) => ({ kind: "edit", files: [file], start, end })
/** A reply under the host's snapshots, which went from one state of the files to another. */
const reply = (actions, files = [], [start, end] = ["s", "s"]) => ({
  work: { actions, snapshot: { start, end, files } },
})
const PROMPT = {}
const passes = (transcript, ownFile) =>
  passingChecks(transcript, { checks: new Set(["test", "lint"]), ownFile }).has("test")

test.each([
  ["what the check itself wrote", [reply([run("test")], ["report"])]],
  ["what another check wrote", [reply([run("test")]), reply([run("lint")], ["cache"])]],
  ["a command that changed nothing", [reply([run("test"), run("ls")]), reply([run("ls")])]],
  ["an edit that had ended before it", [reply([edit("a", 0, 1), run("test", 2), run("ls", 3)], ["a"])]],
  ["a prompt", [reply([run("test")]), PROMPT, reply([])]],
])("a pass stands after %s", (_, transcript) => {
  expect(passes(transcript)).toBe(true)
})

test.each([
  ["a command that changed a file", [reply([run("test")]), reply([run("sed")], ["a"])]],
  ["a command beside it, where a file changed", [reply([run("test"), run("sed")], ["a"])]],
  ["an edit that was still running when it began", [reply([edit("a", 0, 5), run("test", 2)], ["a"])]],
  [
    "another check that mended a source file",
    [reply([edit("a")], ["a"]), reply([run("test")]), reply([run("lint")], ["a"])],
  ],
  ["a change in a step that ran nothing", [reply([run("test")]), reply([], ["a"])]],
  ["a change between two turns", [reply([run("test")]), PROMPT, reply([], [], ["t", "t"])]],
])("a pass falls to %s", (_, transcript) => {
  expect(passes(transcript)).toBe(false)
})

test("our own tick is no change, within a step or between two", () => {
  const transcript = [reply([run("test")]), reply([], ["plan.md"], ["s", "t"]), reply([], [], ["u", "u"])]
  expect([passes(transcript, "plan.md"), passes(transcript)]).toEqual([true, false])
})

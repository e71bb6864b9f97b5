import { expect, test } from "bun:test"
import { LEFT_TO_RUN } from "#core/text/results"
import { todo } from "../../support/lists.ts"
import { editing, running, simulatedHosts, WORK } from "../../support/simulated.ts"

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

const TICK = todo("check", { index: 0 })
test.each([
  ["nothing was done for it", [], [TICK], true],
  ["files were only read for it", [WORK], [TICK], true],
  ["a file was changed for it", [editing("a.js")], [TICK], false],
  ["a command ran for it", [running("make")], [TICK], false],
  ["its work is in the same step", [], [[editing("a.js"), TICK]], false],
  ["the model has taken a step since the prompt", [], [WORK, TICK], false],
])("a tick that answers a new prompt stands, and is questioned or not when %s", async (_, earlier, now, questioned) => {
  const host = simulate()
  const session = host.open()
  await host.turn(session, todo("create", { todos: ["a", "b"] }), ...earlier)
  const lines = (await host.turn(session, ...now)).at(-2).outputs.at(-1).split("\n")
  const remark = expect.stringContaining("no command was run for item 0.")
  expect(lines).toEqual(["0 [completed] a", "1 [in_progress] b", ...(questioned ? [remark] : [])])
})

const assigned = (...texts) => ({
  checklist: texts.map((text) => `- [ ] ${text}\n  verify: \`make ${text}\`\n`).join(""),
})

test("a run's session is told to stop once only claims are left, until the user writes in it", async () => {
  const host = simulate()
  const session = host.open()
  const answers = async (assigned, ...calls) =>
    (await host.turn(Object.assign(session, { assigned }), WORK, calls))[1].outputs.map(
      (output) => output === LEFT_TO_RUN,
    )
  const [first, second] = [TICK, todo("check", { index: 1 })]
  expect(await answers(assigned("a", "b"), first, second)).toEqual([false, true])
  expect(await answers({}, first)).toEqual([true])
  expect(await answers(undefined, second)).toEqual([false])
})

test("a run's later message does not overwrite the list that its model has made", async () => {
  const host = simulate()
  const session = Object.assign(host.open(), { assigned: assigned("a") })
  await host.turn(session, todo("add", { todos: ["own"] }))
  const [{ outputs }] = await host.turn(session, todo("list"))
  expect(outputs[0]).toContain("own")
})

test("the list of a run's session is not offered as unfinished, since only the plan says what was proved", async () => {
  const host = simulate()
  await host.turn(Object.assign(host.open(), { assigned: assigned("a") }), WORK)
  const [{ outputs }] = await host.turn(host.open(), todo("list"))
  expect(outputs).toEqual(["The todo list is empty."])
})

// Whether a person is watching decides the guidance and the nudge. When a nudge is due is tested in `core/reminders`.
import { expect, test } from "bun:test"
import { reminders, textOf } from "#harness/model/request"
import { check, create, onBothHosts } from "../support/hosts.ts"

const SOON = { reminder: { mode: "every-step" }, nudge: { after: 2 } }
const isNudged = (request) => reminders(request).join().includes("not been used")
const advice = (request) =>
  textOf(request, "system")
    .join()
    .match(/user is watching|Nobody is watching/g)

onBothHosts("who is watching", (rig) => {
  test("a session is interactive if an interface shows it at its first step, as are its subagents, and never changes", async () => {
    const [shown, unseen] = [await rig.open({ options: SOON }), await rig.open({ options: SOON })]
    await rig.ask(shown)
    const watched = await rig.turn(shown, [{ calls: [rig.subagent("general")] }, rig.work])
    const [child] = rig.model.steps((await shown.children())[0].id)
    const [first] = await rig.turn(unseen, [])
    await rig.ask(unseen)
    const [later] = await rig.turn(unseen, [])
    expect([watched[0], child, first, later].flatMap(advice)).toEqual([
      "user is watching",
      "user is watching",
      "Nobody is watching",
      "Nobody is watching",
    ])
    expect(watched.map(isNudged)).toEqual([false, false, true])
  })

  test("`opencode run` is headless, is continued, and on OpenCode 1 ends with how an unfinished list stands", async () => {
    const directory = rig.sandbox.project({ options: { ...SOON, continue: { limit: 2 } } })
    const [stop, edit] = [{ text: "That is all for now." }, { calls: [rig.write("c.txt", "c")] }]
    const script = [...rig.works(2), create("a", "b", "c"), stop, check(0), stop, check(1), edit, { text: "The end." }]
    const output = await rig.run(directory, script, "Go.")
    const { session } = rig.model.requests.findLast(({ kind }) => kind === "step")
    const steps = rig.model.steps(session)
    expect(steps.map((step) => [advice(step), isNudged(step)])).toEqual(Array(9).fill([["Nobody is watching"], false]))
    expect(output).toContain("The end.")
    if (rig.version === 2) return
    expect(output.trim()).toEndWith("opencode-plugin-todo: The todo list is unfinished: 2 of 3 done, 1 open.")
    expect(rig.stored({ id: session }).at(-1).list).toContain('"files":["c.txt"]')
  })
})

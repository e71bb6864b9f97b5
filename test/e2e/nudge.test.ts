import { expect, test } from "bun:test"
import { reminders, textOf } from "#harness/model/request"
import { create, onBothHosts } from "../support/hosts.ts"

const SOON = { surface: "interactive", reminder: { mode: "every-step" }, nudge: { after: 2, every: 3 } }
const nudged = (requests) =>
  requests.flatMap((request, steps) => (reminders(request).join().includes("not been used") ? [steps] : []))
const advice = (request) =>
  textOf(request, "system")
    .join()
    .match(/user is watching|Nobody is watching/g)

onBothHosts("the nudge and the guidance", (rig) => {
  test("by default the requests after steps 10 and 20 carry the nudge", async () => {
    const session = await rig.open({ options: { surface: "interactive" } })
    expect(nudged(await rig.turn(session, rig.works(21)))).toEqual([10, 20])
  })

  test("it rests after three, until the user writes or the list is used, and shares the step's one part", async () => {
    const session = await rig.open({ options: SOON })
    expect(nudged(await rig.turn(session, rig.works(12)))).toEqual([2, 5, 8])
    const requests = await rig.turn(session, [create("a"), ...rig.works(3)])
    expect(nudged(requests)).toEqual([0, 3])
    expect(reminders(requests[3])).toEqual([expect.stringMatching(/not been used.*0 \[in_progress\] a/s)])
  })

  test("steps of reasoning alone do not count, and a restart forgets nothing", async () => {
    const session = await rig.open({ options: { ...SOON, nudge: { after: 3, every: 3 } } })
    await rig.turn(session, [rig.work, { reasoning: "Hm." }])
    await rig.turn(session, [{ reasoning: "Hm." }])
    await rig.start()
    expect(nudged(await rig.turn(session, rig.works(3)))).toEqual([2])
  })

  test("`opencode run` is headless: softer guidance and no nudge", async () => {
    const directory = rig.sandbox.project({ options: { ...SOON, surface: "auto" } })
    const before = rig.model.requests.length
    expect(await rig.run(directory, [...rig.works(4), { text: "Finished." }], "Go.")).toContain("Finished.")
    const steps = rig.model.requests.slice(before).filter((request) => request.kind === "step")
    expect(steps.map(advice)).toEqual(Array(5).fill(["Nobody is watching"]))
    expect(nudged(steps)).toEqual([])
  })

  test("a session is interactive if an interface shows it at its first step, as are its subagents, and never changes", async () => {
    const [shown, unseen] = [
      await rig.open({ options: { nudge: false } }),
      await rig.open({ options: { nudge: false } }),
    ]
    await rig.ask(shown)
    const [watched] = await rig.turn(shown, [{ calls: [rig.subagent("general")] }])
    const [child] = rig.model.steps((await shown.children())[0].id)
    const [first] = await rig.turn(unseen, [])
    await rig.ask(unseen)
    const [later] = await rig.turn(unseen, [])
    expect([watched, child, first, later].flatMap(advice)).toEqual([
      "user is watching",
      "user is watching",
      "Nobody is watching",
      "Nobody is watching",
    ])
  })
})

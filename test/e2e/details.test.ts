import { expect, test } from "bun:test"
import { call } from "#harness/model/server"
import { calls, check, expectExtends, onBothHosts } from "../support/hosts.ts"

const PLAN = "- [ ] Pack\n\nUse blue paper.\n\n- [ ] Post\n  - Use a red stamp.\n- [ ] Rest\n  - Use the green chair.\n"

onBothHosts("details", (rig) => {
  test("the request has an item's details from when it starts, and again after a compaction", async () => {
    const session = await rig.open({ files: { "plan.md": PLAN }, options: { reminder: { mode: "append-only" } } })
    const requests = await rig.turn(session, [call("todo", { action: "create", file: "plan.md" }), check(0)])
    await session.compact()
    requests.push(...(await rig.turn(session, [])))
    const details = ({ blocks }) => blocks.flatMap(({ text }) => text.match(/blue paper|red stamp|green chair/g) ?? [])
    expect(requests.map(details)).toEqual([[], ["blue paper"], ["blue paper", "red stamp"], ["red stamp"]])
    expectExtends(requests[2], requests[1])
    expect(JSON.stringify(await calls(session))).not.toContain("blue paper")
  })
})

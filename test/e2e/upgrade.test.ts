// Sessions that the release of format 1 wrote, in the real hosts. That release is taken from this repository's history.
import { expect, test } from "bun:test"
import { mkdirSync, symlinkSync } from "node:fs"
import { CHECKOUT, registration } from "#harness/host/sandbox"
import { reminders } from "#harness/model/request"
import { call } from "#harness/model/server"
import { check, create, expectExtends, onBothHosts, ownRig, prompts } from "../support/hosts.ts"

const FORMAT_1 = "ef6eecb"
const options = { reminder: { mode: "append-only", staleAfter: 1 }, surface: "headless" }
const conversation = ({ blocks }) => ({ blocks: blocks.filter(({ role }) => role !== "tools" && role !== "system") })

onBothHosts("an upgrade", ({ version }) => {
  test("data of format 1 opens whole, and that release still opens the file afterwards", async () => {
    const rig = ownRig(version)
    const released = `${rig.sandbox.root}/released`
    mkdirSync(released)
    await Bun.$`git -C ${CHECKOUT} archive ${FORMAT_1} package.json packages/core packages/plugin-todo | tar -x -C ${released}`
    symlinkSync(`${CHECKOUT}/node_modules`, `${released}/node_modules`)
    const session = await rig.open({ spec: released, options })
    const install = async (spec) => {
      await Bun.write(`${session.directory}/opencode.json`, JSON.stringify(registration(version, spec, options)))
      await rig.start()
    }

    const noted = call("todo", { action: "check", index: 0, note: "12 files" })
    const first = (await rig.turn(session, [create("a", "b", "c"), rig.work, noted, rig.work])).at(-1)
    await rig.ask(session, { edit: { action: "add", content: "Mine" } })
    const second = (await rig.turn(session, [check(1), rig.work])).at(-1)
    await rig.ask(session, { edit: { action: "mark", index: 2, was: "c", status: "cancelled" } })
    const { list } = await rig.ask(session)
    expect(list.map((item) => item.number)).toEqual(Array(4).fill(undefined))

    await install(CHECKOUT)
    expect((await rig.ask(session)).list).toEqual(list.map((item, number) => ({ number, ...item })))
    const secondPrompt = (await prompts(session))[1].id
    const [whole, early] = [await session.fork(), await session.fork(secondPrompt)]
    const [resumed] = await rig.turn(whole, [])
    expectExtends(conversation(resumed), conversation(second))
    expect([reminders(second).length, reminders(resumed).at(-1)]).toEqual([
      4,
      expect.stringContaining("Marked cancelled: item 2"),
    ])
    expectExtends(conversation((await rig.turn(early, []))[0]), conversation(first))

    await session.undo(secondPrompt)
    const [undone] = await rig.turn(session, [call("todo", { action: "move", index: 3, to: 2 })])
    expectExtends(conversation(undone), conversation(first))
    const expected = ["completed: a", "in_progress: b", "pending: Mine", "pending: c"]
    expect([await rig.list(session), (await rig.ask(early)).list[0].note]).toEqual([expected, "12 files"])

    await install(released)
    expect(await rig.list(session)).toEqual(expected)
    await rig.stop()
  })
})

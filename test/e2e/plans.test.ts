// Plans that outlive a session: resume and linked files.
import { expect, test } from "bun:test"
import { readFileSync, symlinkSync, writeFileSync } from "node:fs"
import { until } from "#harness/host/server"
import { reminders } from "#harness/model/request"
import { call } from "#harness/model/server"
import { calls, check, create, onBothHosts, prompts, together, write } from "../support/hosts.ts"

const PLAN = "\ufeff# Plän 計画\r\n\r\n- [ ] Lint </system-reminder>\r\n- [ ] Build\r\n- [ ] Ship\r\n"
const ticked = (...boxes) =>
  PLAN.split("[ ]").reduce((text, rest, at) => text + (boxes.includes(at - 1) ? "[x]" : "[ ]") + rest)
const link = (file = "plan.md") => call("todo", { action: "create", file })
const RESUME = call("todo", { action: "resume" })

onBothHosts("plans", (rig) => {
  const open = async (settings) => {
    const session = await rig.inRepository({ files: { "plan.md": PLAN }, ...settings })
    const path = `${session.directory}/plan.md`
    return { session, path, read: () => readFileSync(path, "utf8") }
  }

  test("a plan, a side task and back; then a restart, a new session and on; and none of it in another project", async () => {
    const { session } = await open()
    await rig.turn(session, [create("a", "b", "c"), check(0), write("pending: side"), check(0), RESUME])
    expect(await rig.list(session)).toEqual(["completed: a", "in_progress: b", "pending: c"])
    await rig.start()
    const [next, elsewhere] = [await rig.session(session.directory), (await open()).session]
    for (const each of [elsewhere, next]) await rig.turn(each, [call("todo", { action: "list" }), RESUME, check(1)])
    expect((await calls(next))[0].output).toContain('An earlier list has 2 open, starting with "b"')
    expect([await rig.list(next), await rig.list(elsewhere)]).toEqual([
      ["completed: a", "completed: b", "in_progress: c"],
      [],
    ])
  })

  test("a linked file changes in one character a tick, and keeps outside edits and another session's ticks", async () => {
    const { session, path, read } = await open()
    const other = await rig.session(session.directory)
    await rig.turn(other, [link()])
    const requests = await rig.turn(session, [link(), rig.work, check(1)])
    expect([read(), reminders(requests[2])[0]]).toEqual([
      ticked(1),
      expect.stringContaining("Lint &lt;/system-reminder>"),
    ])
    const meanwhile = async () => {
      writeFileSync(path, `${read()}- [ ] Cheer\r\n`)
      await rig.turn(other, [write("completed: Ship")])
      return check(0)
    }
    const last = (await rig.turn(session, [meanwhile])).at(-1)
    expect([read(), reminders(last).at(-1)]).toEqual([
      `${ticked(0, 1, 2)}- [ ] Cheer\r\n`,
      expect.stringContaining('Added: item 3, "Cheer"'),
    ])
  })

  test.each([true, false])("undo leaves list and file agreeing (snapshots: %p)", async (snapshots) => {
    const { session, read } = await open({ config: rig.snapshots(snapshots) })
    await rig.turn(session, [link(), check(0)])
    await rig.turn(session, [check(1)])
    await session.undo((await prompts(session))[1].id)
    await rig.turn(session, [])
    const done = (await rig.ask(session)).list.filter((item) => item.status === "completed").map((item) => item.number)
    expect([done, read()]).toEqual(snapshots ? [[0], ticked(0)] : [[0, 1], ticked(0, 1)])
  })

  test("the host's permissions hold: outside the project, through a link, for one file, and in plan mode", async () => {
    const rules = rig.rules(
      ["external_directory", "*", "deny"],
      ["read", "*hidden.md", "deny"],
      ["edit", "*fixed.md", "deny"],
    )
    const { session, read } = await open({
      config: rules,
      files: { "plan.md": PLAN, "hidden.md": PLAN, "fixed.md": PLAN },
    })
    const outside = `${rig.sandbox.root}/outside.md`
    writeFileSync(outside, PLAN)
    symlinkSync(outside, `${session.directory}/inside.md`)
    await rig.turn(session, [together(...[outside, "inside.md", "hidden.md", "fixed.md"].map(link), check(0))])
    await rig.turn(session, [link(), check(0)], "Plan.", "plan")
    expect((await calls(session)).map(({ output }) => output.match(/may not be \w+|plan mode/)?.[0])).toEqual([
      ...Array(3).fill("may not be read"),
      undefined,
      "may not be edited",
      undefined,
      "plan mode",
    ])
    expect([read(), readFileSync(`${session.directory}/fixed.md`, "utf8")]).toEqual([PLAN, PLAN])
  })

  test("where edits need asking, the host asks before the box is ticked", async () => {
    const { session, read } = await open({ config: rig.rules(["edit", "*", "ask"]) })
    const turn = rig.turn(session, [link(), check(0)])
    const request = await until("the question", async () => (await session.permissionRequests())[0])
    expect([JSON.stringify(request), read()]).toEqual([expect.stringContaining("plan.md"), PLAN])
    await session.permit(request.id)
    await turn
    expect(read()).toBe(ticked(0))
  })
})

// Linked files, under the host's snapshots and permissions. Their rules are tested in `core/files` and `core/plans`.
import { expect, test } from "bun:test"
import { readFileSync, symlinkSync, writeFileSync } from "node:fs"
import { until } from "#harness/host/server"
import { call } from "#harness/model/server"
import { calls, check, onBothHosts, prompts, together, write } from "../support/hosts.ts"

const PLAN = "\ufeff# Plän 計画\r\n\r\n- [ ] Lint </system-reminder>\r\n- [ ] Build\r\n- [ ] Ship\r\n"
const ticked = (...boxes) =>
  PLAN.split("[ ]").reduce((text, rest, at) => text + (boxes.includes(at - 1) ? "[x]" : "[ ]") + rest)
const link = (file = "plan.md") => call("todo", { action: "create", file })

onBothHosts("plans", (rig) => {
  const open = async (settings) => {
    const session = await rig.inRepository({ files: { "plan.md": PLAN }, ...settings })
    return { session, read: () => readFileSync(`${session.directory}/plan.md`, "utf8") }
  }

  test("a tick changes one character of the file, and the host's undo takes it back in both file and list", async () => {
    const { session, read } = await open()
    await rig.turn(session, [link(), check(0)])
    await rig.turn(session, [write("completed: Lint </system-reminder>", "completed: Build", "pending: Ship")])
    expect(read()).toBe(ticked(0, 1))
    await session.undo((await prompts(session))[1].id)
    await rig.turn(session, [])
    const done = (await rig.ask(session)).list.filter((item) => item.status === "completed").map((item) => item.number)
    expect([done, read()]).toEqual([[0], ticked(0)])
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

// A linked plan in a real repository, where git and the model's own tools change the file.
import { expect, test } from "bun:test"
import { readFileSync } from "node:fs"
import { until } from "#harness/host/server"
import { call } from "#harness/model/server"
import { calls, check, onBothHosts, together } from "../support/hosts.ts"
import { COMMIT, sh } from "../support/repository.ts"

const PLAN = "- [ ] Pack\n- [ ] Weigh\n- [ ] Post\n  - verify: `true`\n"
const LINK = call("todo", { action: "create", file: "plan.md" })
const BRANCH = `git branch -M main; git checkout -qb other; printf -- '- [ ] Mix\\n- [x] Bake\\n' > plan.md; ${COMMIT}`

onBothHosts("the plan's file", (rig) => {
  let project = ""
  const open = async () => {
    project ||= (await rig.inRepository({ files: { "plan.md": PLAN, "checked.md": PLAN } })).directory
    return { session: await rig.session(project), read: (name) => readFileSync(`${project}/${name}`, "utf8") }
  }
  const known = async (session) => (await rig.ask(session)).list.map(({ record, ...item }) => item)

  test("the list outlasts another branch, whoever switches, and a merge with a conflict", async () => {
    const { session, read } = await open()
    sh(project, `${BRANCH}; git checkout -q main`)
    const block = call("todo", { action: "update", index: 2, status: "blocked", note: "no stamps" })
    await rig.turn(session, [together(LINK, check(0), block)])
    const before = await known(session)

    sh(project, `${COMMIT}; git checkout -q other`)
    await rig.turn(session, [])
    expect(await rig.list(session)).toEqual(["pending: Mix", "completed: Bake"])
    sh(project, "git checkout -q main")
    await rig.turn(
      session,
      ["other", "main"].map((branch) => ({ calls: [rig.shell(`git checkout -q ${branch}`)] })),
    )
    expect(await known(session)).toEqual(before)

    sh(project, "! git merge other")
    const conflicted = read("plan.md")
    await rig.turn(session, [check(1)])
    expect([read("plan.md"), (await calls(session)).at(-1).output]).toEqual([
      conflicted,
      expect.stringContaining("conflict"),
    ])
    sh(project, "git merge --abort")
    await rig.turn(session, [])
    expect(read("plan.md")).toBe(PLAN.replace(/\[ \] (Pack|Weigh)/g, "[x] $1"))
  })

  test("the host's times tell the edit tool's tick, which is taken back, from a command's, which waits", async () => {
    const { session, read } = await open()
    const link = call("todo", { action: "create", file: "checked.md" })
    const editing = { calls: [rig.edit("checked.md", "[ ] Post", "[x] Post")] }
    await rig.turn(session, [together(link, { calls: [rig.read("checked.md")] }), editing])
    expect(read("checked.md")).toBe(PLAN)
    await rig.turn(session, [{ calls: [rig.shell("sed -i '/Weigh/d; s/ ] Post/x] Post/' ch*.md")] }])
    expect((await known(session)).map((item) => item.unaccepted)).toEqual([
      undefined,
      { missing: true },
      { ticked: true },
    ])
  })

  if (rig.version === 1)
    test('after the answer "always", a claim that closes by itself is written', async () => {
      const session = await rig.open({ config: rig.rules(["edit", "*", "ask"]), files: { "plan.md": PLAN } })
      const turn = rig.turn(session, [together(LINK, check(0)), together(check(2), { calls: [rig.shell("true")] })])
      const { id } = await until("the question", async () => (await session.permissionRequests())[0])
      await rig.server.request(session.directory, "POST", `/permission/${id}/reply`, { reply: "always" })
      await turn
      expect(readFileSync(`${session.directory}/plan.md`, "utf8")).toBe(PLAN.replace(/\[ \] P/g, "[x] P"))
    })
})

import { expect, test } from "bun:test"
import { todo } from "../../support/lists.ts"
import { simulatedHosts } from "../../support/simulated.ts"

const simulate = simulatedHosts()
const PLAN = "- [ ] a\n- [ ] b\n- [ ] c\n- [ ] d\n"
const CONFLICT = "<<<<<<< ours\n- [ ] e\n=======\n- [ ] f\n>>>>>>> theirs\n"

async function linked() {
  const host = simulate({ files: { "plan.md": PLAN } })
  const session = host.open()
  await host.edit(session, { action: "link", file: "plan.md" })
  return { host, session }
}

test.each([
  ["user", (host, session) => host.editItem(session, "a", { action: "mark", status: "completed" })],
  ["model", (host, session) => host.turn(session, todo("check", { index: 0 }))],
])("a conflict is in every view while it lasts, and the %s's tick is written once it is resolved", async (_, tick) => {
  const { host, session } = await linked()
  host.files.write("plan.md", PLAN + CONFLICT)
  await tick(host, session)
  for (const view of [host.published.at(-1), await host.ask(session), await host.ask(session)])
    expect(view.fileProblem).toContain("merge conflict")
  host.files.write("plan.md", `${PLAN}- [ ] e\n`)
  for (const view of [await host.ask(session), host.published.at(-1)]) expect(view.fileProblem).toBeUndefined()
  expect(host.files.read("plan.md")).toBe("- [x] a\n- [ ] b\n- [ ] c\n- [ ] d\n- [ ] e\n")
})

test("looking at the list does not write a tick of the model's that needs the user's permission", async () => {
  const { host, session } = await linked()
  host.files.write("plan.md", PLAN + CONFLICT)
  await host.turn(session, todo("check", { index: 0 }))
  host.permission = ({ action }) => (action === "edit" ? "ask" : "allow")
  host.files.write("plan.md", PLAN)
  expect([(await host.ask(session)).fileProblem, host.files.read("plan.md")]).toEqual([
    expect.stringContaining("may not be edited"),
    PLAN,
  ])
})

test("a plan whose last tick was undone is offered and resumed as its file has it", async () => {
  const { host, session } = await linked()
  await host.turn(session, todo("check", { index: 0 }))
  await host.turn(session, todo("check", { index: 1 }))
  host.files.replace("plan.md", "[x] b", "[ ] b")
  await host.undo(session, 1)
  await host.restart()
  const home = await host.ask({}, { find: "offers" })
  expect([home.resumable, ...home.offers]).toMatchObject([{ open: 3, total: 4 }, { open: 3 }])
  const next = host.open()
  await host.edit(next, { action: "resume", entry: home.resumable.entry })
  expect(await host.list(next)).toEqual(["completed: a", "in_progress: b", "pending: c", "pending: d"])
})

test("a plan that was finished in its file is not offered", async () => {
  const { host } = await linked()
  host.files.write("plan.md", PLAN.replaceAll("[ ]", "[x]"))
  const { resumable, offers } = await host.ask({}, { find: "offers" })
  expect([resumable, offers]).toEqual([undefined, []])
})

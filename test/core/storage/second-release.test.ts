// What a release stored must open in every later one: never edit the fixture.
import { Database } from "bun:sqlite"
import { expect, test } from "bun:test"
import { todo } from "../../support/lists.ts"
import { shell, simulatedHosts } from "../../support/simulated.ts"

const simulate = simulatedHosts()
const SQL = await Bun.file(`${import.meta.dir}/second-release.sql`).text()
const PLAN =
  "## Parcel\n\n- [x] Pack\n  - verify: `test -e packed`\n- [ ] Label\n  - verify: `test -e label`\n- [ ] Post\n"

function upgraded() {
  const host = simulate({ git: true, files: { "plan.md": PLAN, label: "" } })
  using database = new Database(host.path)
  database.run(SQL.replaceAll("/project", host.directory))
  return { host, session: host.open() }
}

test("the second release's linked list and set-aside list are offered, and the list that it resumed is not", async () => {
  const { host, session } = upgraded()
  expect((await host.ask(session, { find: "offers" })).offers).toMatchObject([
    { session: "ses_linked", file: "plan.md", open: 2, total: 3, isSetAside: false },
    { session: "ses_sidetracked", first: "Paint", open: 3, total: 3, isSetAside: true },
  ])
})

test("its linked list opens with its checks, its claim and its records, and goes on", async () => {
  const { host, session } = upgraded()
  await host.turn(session, todo("resume"))
  const record = { milliseconds: 1576, steps: 4, files: ["packed"], command: { text: "test -e packed", exit: 0 } }
  expect(await host.items(session)).toMatchObject([
    { content: "Pack", status: "completed", verified: true, group: "Parcel", record: { ...record, closedBy: "model" } },
    { content: "Label", status: "in_progress", verify: "test -e label", verifyBy: "file", awaits: ["test -e label"] },
    { content: "Post", status: "pending" },
  ])
  await host.turn(session, shell("test -e label"))
  expect([host.files.read("plan.md"), host.faults]).toEqual([PLAN.replace("[ ]", "[x]"), []])
})

test("its set-aside list opens with its sub-step, its wait and its note", async () => {
  const { host, session } = upgraded()
  const { offers } = await host.ask(session, { find: "offers" })
  expect((await host.edit(session, { action: "resume", entry: offers[1].entry })).list).toMatchObject([
    { number: 0, content: "Paint" },
    { number: 1, content: "Prime", status: "in_progress", parent: 0, record: { steps: 1 } },
    { number: 2, content: "Hang", after: [0], note: "Gently" },
  ])
})

// What a release stored must open in every later one: never edit the fixtures.
import { Database } from "bun:sqlite"
import { expect, test } from "bun:test"
import { readFileSync } from "node:fs"
import { connect } from "#core/storage/database"
import { wyhash } from "#core/storage/format-1"
import { contentsOf, migrateUntil } from "../../support/database.ts"
import { todo } from "../../support/lists.ts"
import { shell, simulatedHosts } from "../../support/simulated.ts"

const simulate = simulatedHosts()
const PLAN =
  "## Parcel\n\n- [x] Pack\n  - verify: `test -e packed`\n- [ ] Label\n  - verify: `test -e label`\n- [ ] Post\n"

/** A host that has yet to open the database which a release left. `change` is SQL that runs on that first. */
function upgraded(
  fixture = "second-release",
  { change = "", ...settings } = { git: true, files: { "plan.md": PLAN, label: "" } },
) {
  const host = simulate(settings)
  using database = new Database(host.path)
  database.run(
    readFileSync(`${import.meta.dir}/${fixture}.sql`, "utf8").replaceAll("/project", host.directory) + change,
  )
  database.run("PRAGMA journal_mode = WAL")
  return { host, session: host.open() }
}

function migrated(path) {
  connect(path).$client.close(true)
  return contentsOf(path)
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
    { content: "Label", status: "in_progress", checks: ["test -e label"], checksBy: "file", awaits: ["test -e label"] },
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

const THIRD_PLAN =
  "# Move\n\n## Parcel\n\n- [ ] Pack\n  - verify: `test -e packed`\n  - verify: `test -e label`\n- [ ] Post\n"
const third = (change) => upgraded("third-release", { change, files: { "plan.md": THIRD_PLAN } })

test("of the third release's lists, a resumed one, a subagent's and a run's are not offered", async () => {
  const { host, session } = third()
  const { offers } = await host.ask(session, { find: "offers" })
  expect(offers).toMatchObject([
    { entry: 22, session: "ses_resumer", first: "2", open: 49, total: 51, time: 1800000006221 },
    { entry: 11, session: "ses_linked", first: "Pack", open: 2, total: 2, file: "plan.md" },
  ])
  const patched = (await host.edit(session, { action: "resume", entry: 17 })).list
  expect([patched[0].record.closedBy, patched[1].status, patched[50].checks]).toEqual([
    "model",
    "in_progress",
    ["make"],
  ])
})

test("every entry of the third release keeps its id, its message and its text, and gets its new kind", () => {
  const { host } = third()
  const { entry: before, session } = contentsOf(host.path)
  const after = migrated(host.path)
  const place = ({ id, session_id, message_id }) => [id, session_id, message_id || null]
  expect([after.journal.map(place), after.session]).toEqual([before.map(place), session])
  expect([3, 4, 6, 23, 26].map((id) => after.journal[id - 1])).toMatchObject([
    { kind: "reported" },
    { kind: "pass", text: before[3].text },
    { kind: "near-miss", text: before[5].text },
    { kind: "subagent" },
    { kind: "subagent" },
  ])
  const checks = ["test -e packed", "test -e label"]
  const record = { started: 1800000001005, milliseconds: 1, steps: 3 }
  const box = { ticked: false, group: "Parcel", headings: ["Move", "Parcel"] }
  expect(JSON.parse(after.journal[10].list)).toEqual({
    file: "plan.md",
    linkedByUser: true,
    gone: [{ number: 1, content: "Weigh", status: "pending", checks: ["true"], checksBy: "file", ...box }],
    items: [
      { content: "Pack", status: "in_progress", checks, checksBy: "file", awaits: checks, record, ...box },
      { number: 2, content: "Post", status: "pending", ...box },
    ],
  })
})

test("a damaged list does not stop the migration, and the id of a deleted entry is not used again", async () => {
  const { host, session } = third("UPDATE entry SET items = '[{' WHERE id = 25; DELETE FROM entry WHERE id = 28;")
  expect((await host.edit(session, { action: "add", content: "New" })).entry).toBe(29)
  expect(contentsOf(host.path).journal[24].list).toBe("[{")
})

test("entries whose session was deleted by hand, with foreign keys off, do not stop the migration", async () => {
  const { host, session } = third("DELETE FROM session WHERE id = 'ses_linked';")
  expect(migrated(host.path).journal.map((row) => row.session_id)).not.toContain("ses_linked")
  expect((await host.ask(session, { find: "offers" })).offers).toMatchObject([{ session: "ses_resumer" }])
})

test("of the first release's edits with one rank, that on the latest message stays current, also when set aside", async () => {
  const list = (id, kind, time, rank, content) =>
    `INSERT INTO entry VALUES (${id}, 'ses_1', '${kind}', 'msg_${time}', ${time}, 3000, ${rank}, NULL, '[{"content":"${content}","status":"pending"}]');`
  const edits = list(6, "user", 1200, 1, "Redone") + list(7, "user", 1100, 1, "Made during an undo")
  const setAside = `INSERT INTO entry VALUES (8, 'ses_1', 'aside', 'msg_1300', 1300, 3000, 1, NULL, NULL);`
  const offered = async (change) => {
    const { host, session } = upgraded("format-1", { change })
    return (await host.ask(session, { find: "offers" })).offers.map(({ first }) => first).sort()
  }
  expect(await offered(edits)).toEqual(["Redone"])
  expect(await offered(edits + setAside + list(9, "model", 1300, 2, "Side"))).toEqual(["Redone", "Side"])
})

test("a kill before or after the old table is dropped changes nothing, and the next start migrates", async () => {
  const { host } = third()
  const before = contentsOf(host.path)
  for (const statement of ["DROP TABLE", "COMMIT"])
    expect([await migrateUntil(statement, host.path), contentsOf(host.path)]).toEqual(["SIGKILL", before])
  expect(migrated(host.path).journal).toHaveLength(before.entry.length)
})

test("the command answers the same before the migration as after it, and does not migrate", async () => {
  const { host } = third()
  const ask = () => Promise.all([host.command("list"), host.command("show", "--json", "--session", "ses_linked")])
  const bytes = readFileSync(host.path)
  const before = await ask()
  expect(readFileSync(host.path).equals(bytes)).toBe(true)
  expect(JSON.parse(before[1].out).items[0].checks).toEqual(["test -e packed", "test -e label"])
  expect(before[0].out).toContain("ses_resumer")
  migrated(host.path)
  expect(await ask()).toEqual(before)
})

test("the migration's hash is the one that releases on Bun stored, at any length", () => {
  for (let length = 17; length < 300; length++) {
    const bytes = Buffer.from(Array.from({ length }, (_, position) => position * 37))
    expect(wyhash(bytes)).toBe(Bun.hash(bytes))
  }
})

test("the fourth release's lists open with their checks, claim, record, wait and note", async () => {
  const { host, session } = upgraded("fourth-release")
  const { offers } = await host.ask(session, { find: "offers" })
  const resumed = async (isWanted) =>
    (await host.edit(host.open(), { action: "resume", entry: offers.find(isWanted).entry })).list
  expect(await resumed(({ file }) => file === "plan.md")).toMatchObject([
    { content: "Pack", status: "completed", verified: true, record: { files: ["packed"] } },
    { content: "Label", checks: ["test -e label"], awaits: ["test -e label"] },
    { content: "Post", status: "pending" },
  ])
  expect(await resumed(({ isSetAside }) => isSetAside)).toMatchObject([
    { content: "Paint", status: "in_progress" },
    { content: "Hang", after: [0], note: "Gently" },
  ])
  expect(host.faults).toEqual([])
})

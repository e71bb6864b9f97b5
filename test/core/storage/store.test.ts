import { Database } from "bun:sqlite"
import { afterAll, expect, test } from "bun:test"
import { readdirSync, readFileSync, rmSync, statSync } from "node:fs"
import * as Effect from "effect/Effect"
import { currentEntry } from "#core/journal/journal"
import { EMPTY } from "#core/list/item"
import { connect } from "#core/storage/database"
import { listAfter, toMetadata } from "#core/storage/snapshot"
import { Store } from "#core/storage/store"
import { CHECKOUT, scratch } from "#harness/host/sandbox"
import { after, pending, todo, writing } from "../../support/lists.ts"

const folder = scratch()
afterAll(() => rmSync(folder, { recursive: true }))
const OWNER = { installation: "opencode1", directory: "/project" }
const using = (path, work, owner = OWNER) =>
  Effect.runPromise(Effect.provide(Store.use(Effect.fnUntraced(work)), Store.layer(path, owner)))
const listEntry = (list, rank = 0) => ({ kind: "list", author: "user", rank, list })
const current = (store, session) =>
  Effect.flatMap(store.readJournal(session), (journal) => store.readList(currentEntry(journal)))

test("the folder and every file in it are for their owner alone", () => {
  const { $client } = connect(`${folder}/private/todo.db`)
  const modes = ["", ...readdirSync(`${folder}/private`)].map(
    (name) => statSync(`${folder}/private/${name}`).mode & 0o777,
  )
  $client.close()
  expect(modes).toEqual([0o700, 0o600, 0o600, 0o600])
})

test("a write that fails leaves nothing, in the file or in memory", async () => {
  const left = await using(`${folder}/rollback.db`, function* (store) {
    yield* store.createSession("s")
    yield* Effect.flip(store.write("s", { add: [listEntry(EMPTY), { kind: null }] }))
    return yield* store.readJournal("s")
  })
  expect(left).toEqual([])
})

test.each([
  ["C:\\Code\\App", "c:/code/app", 1],
  ["/code/App", "/code/app", 0],
])("of the lists made in %s, a host in %s finds %d", async (made, asked, found) => {
  const path = `${folder}/spelling-${found}.db`
  const write = function* (store) {
    yield* store.createSession("s")
    yield* store.write("s", { add: [listEntry(EMPTY)] })
  }
  const read = function* (store) {
    return yield* store.readProjectJournals(9)
  }
  await using(path, write, { ...OWNER, directory: made })
  expect(await using(path, read, { ...OWNER, directory: asked })).toHaveLength(found)
})

test("four processes that create the database and add to one list at once lose nothing", async () => {
  const path = `${folder}/shared/todo.db`
  const writer = `
    import * as Effect from "effect/Effect"
    import { addDrafts } from "#core/list/draft"
    import { EMPTY } from "#core/list/item"
    import { retryOnConflict } from "#core/host/faults"
    import { Store } from "#core/storage/store"
    const add = Effect.fnUntraced(function* (store) {
      yield* store.createSession("s")
      const basis = yield* store.readJournal("s")
      const before = basis.length > 0 ? yield* store.readList(basis.at(-1)) : EMPTY
      const list = addDrafts(before, [{ content: "x", status: "pending" }]).success
      yield* store.write("s", { basis, add: [{ kind: "list", author: "user", rank: 0, list }] })
    }, retryOnConflict)
    const work = Store.use((store) => Effect.replicateEffect(Effect.delay(add(store), 1), 25))
    await Effect.runPromise(Effect.provide(work, Store.layer(${JSON.stringify(path)}, ${JSON.stringify(OWNER)})))`
  const codes = await Promise.all(
    [1, 2, 3, 4].map(() => Bun.spawn([process.execPath, "-e", writer], { cwd: CHECKOUT }).exited),
  )
  expect(codes).toEqual([0, 0, 0, 0])
  const { items } = await using(path, function* (store) {
    return yield* current(store, "s")
  })
  expect(items).toHaveLength(100)
}, 60_000)

/** A list of 300 long items, and the same after each of 100 checks. */
function history() {
  const lists = [after(EMPTY, writing(pending(300, "Secret ".repeat(28))))]
  for (let index = 0; index < 100; index++) lists.push(after(lists.at(-1), todo("check", { index })))
  return lists
}
const size = (path) => statSync(path).size + statSync(`${path}-wal`).size

test("a long list takes room for its size plus its edits, and forks give their room and text back", async () => {
  const path = `${folder}/growth.db`
  const lists = history()
  await using(path, function* (store) {
    yield* store.createSession("s")
    for (const list of lists) yield* store.write("s", { add: [listEntry(list)] })
    expect(size(path)).toBeLessThan(1_500_000)
    const forks = Array.from({ length: 20 }, (_, n) => `fork${n}`)
    for (const fork of forks) yield* store.createSession(fork, { origin: "s", lastEntry: 51 })
    expect(yield* current(store, "fork7")).toEqual(lists[50])
    for (const session of ["s", ...forks]) yield* store.deleteSession(session)
    expect(size(path)).toBeLessThan(50_000)
    expect([path, `${path}-wal`].some((file) => readFileSync(file).includes("Secret"))).toBe(false)
  })
})

test("a patch outlives the entries that it was built on", async () => {
  const lists = history().slice(0, 5)
  const path = `${folder}/orphan.db`
  await using(path, function* (store) {
    yield* store.createSession("s")
    const journal = yield* store.write("s", { add: lists.map(listEntry) })
    yield* store.write("s", { drop: [journal[0], journal[2]] })
  })
  await using(path, function* (store) {
    expect(yield* current(store, "s")).toEqual(lists[4])
  })
})

test("a file that opens and then fails is closed each time", async () => {
  const path = `${folder}/broken.db`
  const { $client } = connect(path)
  $client.run("DROP TABLE journal")
  $client.close(true)
  const descriptors = () => readdirSync("/dev/fd").length
  await using(path, function* (store) {
    const before = descriptors()
    for (let attempt = 0; attempt < 30; attempt++) yield* Effect.flip(store.readJournal("s"))
    expect(descriptors()).toBeLessThanOrEqual(before)
  })
})

// What a release stored must open in every later one: add fixtures for a new format, and never edit these.
const ITEMS = [{ content: "Ship", status: "blocked", priority: "high", activeForm: "Shipping", note: "needs a key" }]
const LIST = { items: [{ number: 0, ...ITEMS[0] }], nextNumber: 1 }

test("a database of format 1 opens whole", async () => {
  const old = new Database(`${folder}/format-1.db`)
  old.run(await Bun.file(`${import.meta.dir}/format-1.sql`).text())
  old.close()
  await using(`${folder}/format-1.db`, function* (store) {
    expect(yield* store.readSettings("ses_1")).toMatchObject({ surface: "interactive", appendOnly: true })
    const journal = yield* store.readJournal("ses_1")
    expect(journal.map((entry) => entry.text ?? entry.author ?? entry.kind)).toEqual([
      "model",
      "a reminder",
      "user",
      "reported",
      "a handoff",
    ])
    expect(yield* current(store, "ses_1")).toEqual(LIST)
  })
})

test("a snapshot of format 1 opens whole, and is written again in format 2", () => {
  const metadata = { todo: { version: 1, items: ITEMS } }
  expect(listAfter([{ tool: "todo", input: {}, metadata }])).toStrictEqual(LIST)
  expect(toMetadata(LIST, LIST)).toStrictEqual({ todo: { version: 2, items: ITEMS } })
})

test("snapshots of both formats follow one another with their checks, and one of a later format is passed over", () => {
  const item = (number, fields) => ({ number, content: `${number}`, status: "pending", ...fields })
  const calls = [
    { version: 1, items: [item(0, { verify: "a", moreChecks: ["b"], verifyBy: "file" })] },
    { version: 1, patch: { changed: [item(1, { verify: "c" })] } },
    { version: 2, patch: { changed: [item(2, { checks: ["d"] })] } },
    { version: 3, items: [] },
  ].map((todo) => ({ tool: "todo", input: {}, metadata: { todo } }))
  expect(listAfter(calls).items).toStrictEqual([
    item(0, { checks: ["a", "b"], checksBy: "file" }),
    item(1, { checks: ["c"] }),
    item(2, { checks: ["d"] }),
  ])
})

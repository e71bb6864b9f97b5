import { Database } from "bun:sqlite"
import { afterAll, expect, test } from "bun:test"
import { readdirSync, rmSync, statSync } from "node:fs"
import * as Effect from "effect/Effect"
import { latest } from "#core/session/journal"
import { connect } from "#core/todo/database"
import { listAfter } from "#core/todo/snapshot"
import { Store } from "#core/todo/store"
import { CHECKOUT, scratch } from "#harness/host/sandbox"

const folder = scratch()
afterAll(() => rmSync(folder, { recursive: true }))
const using = (path, work) => Effect.runPromise(Effect.provide(Store.use(work), Store.layer(path)))

test("the folder and every file in it are for their owner alone", () => {
  const { $client } = connect(`${folder}/private/todo.db`)
  const modes = ["", ...readdirSync(`${folder}/private`)].map(
    (name) => statSync(`${folder}/private/${name}`).mode & 0o777,
  )
  $client.close()
  expect(modes).toEqual([0o700, 0o600, 0o600, 0o600])
})

test("a transaction that fails leaves nothing, in the file or in memory", async () => {
  const left = await using(`${folder}/rollback.db`, (store) =>
    store
      .write((tables) => tables.create("s", "test"))
      .pipe(
        Effect.andThen(
          store.write((tables) => {
            tables.add("s", { kind: "user", message: "", items: [] })
            tables.add("absent", { kind: "user", message: "", items: [] })
          }),
        ),
        Effect.flip,
        Effect.andThen(store.read((tables) => tables.entries("s"))),
      ),
  )
  expect(left).toEqual([])
})

test("four processes that create the database and add to one list at once lose nothing", async () => {
  const path = `${folder}/shared/todo.db`
  const writer = `
    import * as Effect from "effect/Effect"
    import { latest } from "#core/session/journal"
    import { Store } from "#core/todo/store"
    const add = (tables) => {
      tables.create("s", "test")
      tables.add("s", { kind: "user", message: "", items: [...tables.list(latest(tables.entries("s"))), { content: "x", status: "pending" }] })
    }
    const work = Store.use((store) => Effect.replicateEffect(Effect.delay(store.write(add), 1), 25))
    await Effect.runPromise(Effect.provide(work, Store.layer(${JSON.stringify(path)})))`
  const codes = await Promise.all(
    [1, 2, 3, 4].map(() => Bun.spawn([process.execPath, "-e", writer], { cwd: CHECKOUT }).exited),
  )
  expect(codes).toEqual([0, 0, 0, 0])
  expect(await using(path, (store) => store.read((tables) => tables.list(latest(tables.entries("s")))))).toHaveLength(
    100,
  )
}, 60_000)

// What a release stored must open in every later one: add fixtures for a new format, and never edit these.
const ITEMS = [{ content: "Ship", status: "blocked", priority: "high", activeForm: "Shipping", note: "needs a key" }]

test("a database of format 1 opens whole", async () => {
  const old = new Database(`${folder}/format-1.db`)
  old.run(await Bun.file(`${import.meta.dir}/format-1.sql`).text())
  old.close()
  const read = await using(`${folder}/format-1.db`, (store) =>
    store.read((tables) => [
      tables.session("ses_1"),
      tables.entries("ses_1").map((entry) => entry.text ?? entry.kind),
      tables.list(latest(tables.entries("ses_1"))),
    ]),
  )
  expect(read).toEqual([
    { id: "ses_1", owner: "opencode1 /project", surface: "interactive", appendOnly: true },
    ["model", "a reminder", "user", "told", "a handoff"],
    ITEMS,
  ])
})

test("a snapshot of format 1 opens whole", () => {
  expect(listAfter({ tool: "todo", input: {}, metadata: { todo: { version: 1, items: ITEMS } } })).toEqual(ITEMS)
})

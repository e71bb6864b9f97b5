import { Database } from "bun:sqlite"
import { expect, test } from "bun:test"
import { readFileSync, rmSync, writeFileSync } from "node:fs"
import { todo } from "../../support/lists.ts"
import { APPEND_ONLY, simulatedHosts, WORK } from "../../support/simulated.ts"

const simulate = simulatedHosts()
const create = todo("create", { todos: ["a", "b"] })

function alter(path, statement = "SELECT 1") {
  using database = new Database(path)
  database.run(statement)
  database.run("PRAGMA journal_mode = DELETE")
}

const SPOILERS = {
  "not a database": (path) => writeFileSync(path, "Not a database, though long enough to have a header.".repeat(9)),
  "newer version": (path) => alter(path, "INSERT INTO __drizzle_migrations (hash, created_at) VALUES ('next', 9e15)"),
  // File modes do not stop root. A header with an unknown write version makes SQLite itself refuse every write.
  readonly: (path) => {
    alter(path)
    writeFileSync(path, readFileSync(path).fill(3, 18, 19))
  },
}

test.each(Object.keys(SPOILERS))(
  "%s: the cause is named once, the file is kept, and mending needs no restart",
  async (cause) => {
    const host = simulate()
    await host.turn(host.open(), create)
    await host.restart(() => SPOILERS[cause](host.path))
    const before = readFileSync(host.path)
    const [{ output }] = await host.turn(host.open(), create, WORK)
    expect(output).toMatch(new RegExp(`was not saved.*todo\\.db.*${cause}`))
    expect([readFileSync(host.path).equals(before), host.faults]).toEqual([true, [expect.stringContaining(cause)]])
    rmSync(host.path)
    expect((await host.turn(host.open(), create, WORK)).map(({ texts }) => texts.length)).toEqual([0, 0, 1])
  },
)

test("a locked database still replays what was sent, after an undo too", async () => {
  const host = simulate({ options: APPEND_ONLY })
  const session = host.open()
  const { texts } = (await host.turn(session, create, WORK)).at(-1)
  await host.turn(session, todo("check", { index: 0 }))
  await host.undo(session, 1)
  using other = new Database(host.path)
  other.run("BEGIN IMMEDIATE")
  await host.prompt(session)
  expect([texts.length, (await host.step(session)).texts]).toEqual([1, texts])
})

import { Database } from "bun:sqlite"
import { expect, test } from "bun:test"
import { existsSync, renameSync } from "node:fs"
import { todo } from "../../support/lists.ts"
import { simulatedHosts, WORK } from "../../support/simulated.ts"

const simulate = simulatedHosts()
const PLAN = todo("create", { todos: ["a", "b"] })

function damage({ path }) {
  using database = new Database(path)
  database.run("DROP TABLE journal")
}

function moveAway({ path }) {
  for (const file of [path, `${path}-wal`, `${path}-shm`].filter(existsSync)) renameSync(file, `${file}.damaged`)
}

test.each([
  ["the interface", async (host, session) => (await host.list(session)).join()],
  ["a reminder", async (host, session) => (await host.turn(session))[0].texts.join()],
  ["a call", async (host, session) => (await host.turn(session, todo("list")))[0].output],
])("once a damaged database is moved away, %s has the list again, with no restart", async (_, read) => {
  const host = simulate()
  const session = host.open()
  await host.turn(session, PLAN)
  damage(host)
  await host.ask(session)
  moveAway(host)
  expect(await read(host, session)).toMatch(/in_progress.*a.*pending.*b/s)
})

test("a database that is moved away in the middle of a turn costs that turn's next call nothing", async () => {
  const host = simulate()
  const session = host.open()
  const spoil = () => damage(host) ?? WORK
  const mend = () => moveAway(host) ?? todo("check", { index: 0 })
  await host.turn(session, PLAN, spoil, mend)
  expect(await host.list(session)).toEqual(["completed: a", "in_progress: b"])
})

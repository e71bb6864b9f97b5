import { Database } from "bun:sqlite"
import { expect, test } from "bun:test"
import { mkdirSync, readFileSync, rmSync, writeFileSync } from "node:fs"
import { dirname } from "node:path"
import { connect } from "#core/storage/database"
import { ask } from "#harness/host/ask"
import { Server, until } from "#harness/host/server"
import { Session } from "#harness/host/session"
import { PROTOCOLS, reminders } from "#harness/model/request"
import { call } from "#harness/model/server"
import {
  calls,
  check,
  counts,
  create,
  expectExtends,
  gate,
  onBothHosts,
  ownRig,
  prompts,
  together,
} from "../support/hosts.ts"
import { pending } from "../support/lists.ts"

function sound(path, change = () => {}) {
  const { $client } = connect(path)
  change($client)
  $client.run("PRAGMA journal_mode = DELETE")
  $client.close()
}

const BROKEN = {
  "not a database": (path) => writeFileSync(path, "Not a database, though long enough to have a header.".repeat(9)),
  "newer version": (path) =>
    sound(path, (db) => db.run("INSERT INTO __drizzle_migrations (hash, created_at) VALUES ('next', 9e15)")),
  // File modes do not stop root. A header with an unknown write version makes SQLite itself refuse every write.
  readonly: (path) => {
    sound(path)
    writeFileSync(path, readFileSync(path).fill(3, 18, 19))
  },
}

onBothHosts("faults", (rig) => {
  const logged = (host, text) =>
    host.server.log.split("\n").filter((line) => line.includes("opencode-plugin-todo: ") && line.includes(text))

  test("a damaged, newer or read-only database: the turn completes, the cause is named once, the file is kept", async () => {
    const own = ownRig(rig.version)
    const path = own.sandbox.database
    mkdirSync(dirname(path), { recursive: true })
    for (const [cause, spoil] of Object.entries(BROKEN)) {
      spoil(path)
      const before = readFileSync(path)
      const session = await own.open()
      expect(await own.turn(session, [create("a"), own.work])).toHaveLength(3)
      const [failed, read] = await calls(session)
      expect([failed.ok, read.ok]).toEqual([false, true])
      expect(failed.output).toMatch(new RegExp(`was not saved.*todo\\.db.*${cause}`))
      expect(readFileSync(path).equals(before)).toBe(true)
      expect(logged(own, cause)).toHaveLength(1)
      rmSync(path)
    }
    expect(counts(await own.turn(await own.open(), [create("a"), own.work]))).toEqual([0, 0, 1])
    await own.stop()
  })

  test.each(["chat", "anthropic"])(
    "a locked database: the turn completes, and the call says that it was not saved (%s)",
    async (protocol) => {
      const session = await rig.open({ protocol })
      await rig.turn(session, [create("a")])
      using other = new Database(rig.sandbox.database)
      other.run("BEGIN IMMEDIATE")
      expect(counts(await rig.turn(session, [check(0)]))).toEqual([1, 1])
      other.run("ROLLBACK")
      expect((await calls(session))[1].output).toMatch(/was not saved.*database is locked/)
      expect(await rig.list(session)).toEqual(["in_progress: a"])
    },
  )

  test("a locked database still replays what was sent, after an undo too", async () => {
    const session = await rig.open({ options: { reminder: { mode: "append-only", staleAfter: 1 } } })
    const before = (await rig.turn(session, [create("a"), rig.work])).at(-1)
    await rig.turn(session, [check(0)])
    await session.undo((await prompts(session))[1].id)
    using other = new Database(rig.sandbox.database)
    other.run("BEGIN IMMEDIATE")
    const [after] = await rig.turn(session, [])
    expect(counts([before, after])).toEqual([1, 1])
    expectExtends(after, before)
  })

  test("a wrong option is named with its allowed values, and the others apply", async () => {
    const session = await rig.open({ options: { reminder: { mode: "allways" }, tools: ["todo"] } })
    const requests = await rig.turn(session, [create("a"), rig.work])
    expect([counts(requests), requests[0].tools.includes("todowrite")]).toEqual([[0, 0, 1], false])
    await until("the message", () => logged(rig, "allways").length > 0)
    expect(logged(rig, "allways")).toEqual([expect.stringMatching(/reminder\.mode.*every-step.*append-only/)])
  })

  test("the kill switch turns everything off", async () => {
    const own = ownRig(rig.version, { OPENCODE_TODO_DISABLE: "1" })
    const [request] = await own.turn(await own.open(), [])
    expect(request.tools).not.toContain("todo")
    expect(JSON.stringify(request.body)).not.toContain("source=")
    expect(await Bun.file(own.sandbox.database).exists()).toBe(false)
    await own.stop()
  })

  test("a host killed mid-turn loses no stored call, and sends the same history again on every protocol", async () => {
    const sessions = []
    for (const protocol of PROTOCOLS) {
      const session = await rig.open({ protocol, options: { reminder: { mode: "append-only", staleAfter: 1 } } })
      const held = gate()
      rig
        .turn(session, [create("a", "b", "c"), rig.work, together(check(0), check(1)), rig.work, held.step])
        .catch(() => {})
      sessions.push([session, await held.reached])
    }
    await rig.start()
    for (const [session, before] of sessions) {
      const after = (await rig.turn(session, [])).at(-1)
      expect(reminders(before)).toHaveLength(2)
      expectExtends(after, before)
      expect(reminders(after).at(-1)).toContain("todos:\n2 [in_progress] c\n<")
    }
  })

  test("two host processes writing at once lose nothing", async () => {
    const here = await rig.open()
    // The second host keeps its own sessions apart, so that the one thing the two share is our database.
    const second = await Server.start(rig.version, rig.sandbox.root, {
      ...rig.sandbox.env,
      OPENCODE_DB: `${rig.sandbox.root}/second.db`,
    })
    try {
      const there = await Session.create(() => second, here.directory, here.model)
      await rig.turn(there, [])
      const add = ({ content }) => call("todo", { action: "add", items: [content] })
      const script = pending(6).map((_, step) => together(...pending(10, `Step ${step}`).map(add)))
      await Promise.all([here, there].map((session) => rig.turn(session, script)))
      for (const session of [here, there])
        expect(
          (await ask(session === here ? rig.server : second, here.directory, { session: session.id })).list,
        ).toHaveLength(60)
    } finally {
      await second.stop()
    }
  })
})

// Earlier releases, taken from this repository's history, write sessions in the real hosts, and this one takes them over.
import { afterAll, beforeAll, expect, test } from "bun:test"
import { mkdirSync, readFileSync, symlinkSync, writeFileSync } from "node:fs"
import * as Effect from "effect/Effect"
import * as ManagedRuntime from "effect/ManagedRuntime"
import { CHECKOUT, registration } from "#harness/host/sandbox"
import { until } from "#harness/host/server"
import { reminders } from "#harness/model/request"
import { call } from "#harness/model/server"
import { contentsOf, migrateUntil } from "../support/database.ts"
import { check, create, expectExtends, onBothHosts, ownRig, prompts, write } from "../support/hosts.ts"

const FIRST_RELEASE = "ef6eecb"
const SECOND_RELEASE = "f1cd062"
const THIRD_RELEASE = "98e9b5b"
const options = { reminder: { mode: "append-only", staleAfter: 1 }, surface: "headless" }
const RESUME = call("todo", { action: "resume" })
const PLAN = `## Parcel

- [ ] Pack
  - verify: \`test -e packed\`
- [ ] Label
  - verify: \`test -e label\`
- [ ] Post
`

const conversation = ({ blocks }) => ({ blocks: blocks.filter(({ role }) => role !== "tools" && role !== "system") })

const inFormat2 = (items) =>
  items.map(({ verify, moreChecks = [], verifyBy, ...item }) =>
    verify ? { ...item, checks: [verify, ...moreChecks], checksBy: verifyBy } : item,
  )

onBothHosts("an upgrade", ({ version }) => {
  const rig = ownRig(version)
  const folderOf = (release) => `${rig.sandbox.root}/${release}`
  const items = async (session) => (await rig.ask(session)).list
  const offers = async (directory) => (await rig.ask(await rig.session(directory), { find: "offers" })).offers
  /** On OpenCode 1 the first two releases lose an answer that meets a closed connection, though they do what was asked. */
  const askOld = (session, question) => Promise.race([rig.ask(session, question), Bun.sleep(20_000)])
  const readOld = (session, question) => until("an answer", () => askOld(session, question))
  const oldItems = async (session) => (await readOld(session)).list
  /** On OpenCode 1 a turn's last work is recorded a moment after the turn has ended. */
  const recorded = (session, number) => until("the record", async () => (await oldItems(session))[number].record)
  const install = (directory, spec) =>
    writeFileSync(`${directory}/opencode.json`, JSON.stringify(registration(version, spec, options)))

  async function writeWithFirstRelease() {
    const session = await rig.open({ spec: folderOf(FIRST_RELEASE), options })
    const noted = call("todo", { action: "check", index: 0, note: "12 files" })
    const firstTurn = (await rig.turn(session, [create("a", "b", "c"), rig.work, noted, rig.work])).at(-1)
    await askOld(session, { edit: { action: "add", content: "Mine" } })
    const secondTurn = (await rig.turn(session, [check(1), rig.work])).at(-1)
    await askOld(session, { edit: { action: "mark", index: 2, was: "c", status: "cancelled" } })
    return { session, firstTurn, secondTurn, list: await oldItems(session) }
  }

  async function writeWithSecondRelease() {
    const linked = await rig.inRepository({ spec: folderOf(SECOND_RELEASE), options, files: { "plan.md": PLAN } })
    const { directory } = linked
    const [abandoned, resumer, sidetracked] = await Promise.all([1, 2, 3].map(() => rig.session(directory)))
    await rig.turn(abandoned, [create("Sweep", "Mop")])
    await rig.turn(resumer, [RESUME, check([0, 1])])
    const nested = create({ content: "Paint", subtasks: ["Prime"] }, { content: "Hang", after: [0], note: "Gently" })
    await rig.turn(sidetracked, [nested, write("pending: Answer the door"), check(0)])
    const steps = [rig.write("packed", "Books."), rig.shell("test -e packed")].map((one) => ({ calls: [one] }))
    const link = call("todo", { action: "create", file: "plan.md" })
    const lastRequest = (await rig.turn(linked, [link, ...steps, check(0), check(1), rig.work])).at(-1)
    await recorded(linked, 1)
    const sessions = { linked, abandoned, resumer, sidetracked }
    const lists = await Promise.all(Object.values(sessions).map(oldItems))
    const offered = await readOld(await rig.session(directory), { find: "offers" })
    return { directory, sessions, lists, lastRequest, offers: offered.offers }
  }

  async function writeWithThirdRelease() {
    const files = { "plan.md": PLAN.replace("- [ ] Label\n", "") }
    const session = await rig.inRepository({ spec: folderOf(THIRD_RELEASE), options, files })
    const nearMiss = { calls: [rig.shell("test -e packed || echo")] }
    const lastRequest = (await rig.turn(session, [call("todo", { action: "create", file: "plan.md" }), nearMiss])).at(
      -1,
    )
    await recorded(session, 0)
    return { session, lastRequest, list: await oldItems(session) }
  }

  /** The third release's store, in this process. It stands for a host that goes on running through the upgrade. */
  async function openWithThirdRelease() {
    const { Store } = await import(`${folderOf(THIRD_RELEASE)}/packages/core/src/storage/store.ts`)
    const runtime = ManagedRuntime.make(Store.layer(rig.sandbox.database, { installation: "old", directory: "/" }))
    await runtime.runPromise(Store.use((store) => store.createSession("running")))
    const write = Store.use((store) => store.write("running", { add: [{ kind: "told", anchor: undefined }] }))
    return { tryWrite: () => runtime.runPromise(Effect.flip(write)), close: () => runtime.dispose() }
  }

  const first = {}
  const second = {}
  const third = {}
  const running = {}
  const kill = {}
  beforeAll(async () => {
    for (const release of [FIRST_RELEASE, SECOND_RELEASE, THIRD_RELEASE]) {
      const folder = folderOf(release)
      mkdirSync(folder)
      await Bun.$`git -C ${CHECKOUT} archive ${release} package.json packages/core packages/plugin-todo | tar -x -C ${folder}`
      symlinkSync(`${CHECKOUT}/node_modules`, `${folder}/node_modules`)
    }
    Object.assign(first, await writeWithFirstRelease())
    Object.assign(second, await writeWithSecondRelease())
    Object.assign(third, await writeWithThirdRelease())
    await rig.server.stop()
    Object.assign(running, await openWithThirdRelease())
    kill.before = contentsOf(rig.sandbox.database)
    kill.signal = await migrateUntil("COMMIT", rig.sandbox.database)
    kill.after = contentsOf(rig.sandbox.database)
    for (const { directory } of [first.session, second, third.session]) install(directory, CHECKOUT)
    await rig.start()
  })
  afterAll(async () => {
    await running.close?.()
    await rig.stop()
  })

  test("a migration that is killed leaves every row of the three releases as it was", () => {
    expect(kill.before.entry.length).toBeGreaterThan(30)
    expect([kill.signal, kill.after]).toEqual(["SIGKILL", kill.before])
  })

  test("a session of the first release opens whole, with its reminders, and can be forked and undone", async () => {
    const { session, firstTurn, secondTurn, list } = first
    expect(list.map((item) => item.number)).toEqual(Array(4).fill(undefined))
    expect(await items(session)).toEqual(list.map((item, number) => ({ number, ...item })))
    const secondPrompt = (await prompts(session))[1].id
    const [whole, early] = [await session.fork(), await session.fork(secondPrompt)]
    const [resumed] = await rig.turn(whole, [])
    expectExtends(conversation(resumed), conversation(secondTurn))
    expect([reminders(secondTurn).length, reminders(resumed).at(-1)]).toEqual([
      4,
      expect.stringContaining("Marked cancelled: item 2"),
    ])
    expectExtends(conversation((await rig.turn(early, []))[0]), conversation(firstTurn))

    await session.undo(secondPrompt)
    const [undone] = await rig.turn(session, [call("todo", { action: "move", index: 3, to: 2 })])
    expectExtends(conversation(undone), conversation(firstTurn))
    expect(await rig.list(session)).toEqual(["completed: a", "in_progress: b", "pending: Mine", "pending: c"])
    expect((await items(early))[0].note).toBe("12 files")
  })

  test("the second release's lists open whole, and one that it resumed is not offered again", async () => {
    const record = { files: ["packed"], command: { text: "test -e packed", exit: 0 } }
    expect(second.lists[0]).toMatchObject([{ verified: true, record }, { awaits: ["test -e label"] }, {}])
    expect(second.offers.map((offer) => offer.first)).toEqual(["Label", "Paint"])
    expect(await Promise.all(Object.values(second.sessions).map(items))).toMatchObject(second.lists.map(inFormat2))
    expect(await offers(second.directory)).toMatchObject(second.offers.map(({ time: _, ...offer }) => offer))
  })

  test("its claim closes and ticks the linked file, and its set-aside list comes back", async () => {
    const { linked, sidetracked } = second.sessions
    const steps = [rig.write("label", "To Ada."), rig.shell("test -e label")].map((one) => ({ calls: [one] }))
    const [request] = await rig.turn(linked, steps)
    expectExtends(conversation(request), conversation(second.lastRequest))
    expect(await items(linked)).toMatchObject([
      inFormat2(second.lists[0])[0],
      { verified: true },
      { status: "in_progress" },
    ])
    expect(readFileSync(`${second.directory}/plan.md`, "utf8")).toBe(PLAN.replace(/\[ \](?= Pack| Label)/g, "[x]"))
    await rig.turn(sidetracked, [RESUME])
    expect(await items(sidetracked)).toMatchObject([
      { content: "Paint" },
      { parent: 0 },
      { after: [0], note: "Gently" },
    ])
  })

  test("the third release's list opens with both checks of an item, and its near miss is sent again", async () => {
    const { session, lastRequest, list } = third
    expect([list[0].moreChecks, JSON.stringify(lastRequest.blocks)]).toEqual([
      ["test -e label"],
      expect.stringContaining("does not count as a pass"),
    ])
    expect(await items(session)).toEqual(inFormat2(list))
    expectExtends(conversation((await rig.turn(session, []))[0]), conversation(lastRequest))
  })

  test("every earlier release refuses the new format and changes nothing, also one that had the file open", async () => {
    const sessions = [first.session, second.sessions.linked, third.session]
    const releases = [FIRST_RELEASE, SECOND_RELEASE, THIRD_RELEASE]
    for (const [position, { directory }] of sessions.entries()) install(directory, folderOf(releases[position]))
    await rig.start()
    const before = contentsOf(rig.sandbox.database)
    expect((await running.tryWrite()).message).toContain("no such table")
    expect((await running.tryWrite()).message).toContain("written by a newer version")
    const add = call("todo", { action: "add", items: ["Older"] })
    for (const requests of await Promise.all(sessions.map((session) => rig.turn(session, [add]))))
      expect(JSON.stringify(requests.at(-1).blocks)).toContain("written by a newer version")
    expect(contentsOf(rig.sandbox.database)).toEqual(before)
  })
})

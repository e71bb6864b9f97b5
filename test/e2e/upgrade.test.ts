// Earlier releases, taken from this repository's history, write sessions in the real hosts, and this one takes them over.
import { afterAll, beforeAll, expect, test } from "bun:test"
import { mkdirSync, readFileSync, symlinkSync, writeFileSync } from "node:fs"
import { CHECKOUT, registration } from "#harness/host/sandbox"
import { reminders } from "#harness/model/request"
import { call } from "#harness/model/server"
import { check, create, expectExtends, onBothHosts, ownRig, prompts, write } from "../support/hosts.ts"

const FIRST_RELEASE = "ef6eecb"
const SECOND_RELEASE = "f1cd062"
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

onBothHosts("an upgrade", ({ version }) => {
  const rig = ownRig(version)
  const folderOf = (release) => `${rig.sandbox.root}/${release}`
  const items = async (session) => (await rig.ask(session)).list
  const offers = async (directory) => (await rig.ask(await rig.session(directory), { find: "offers" })).offers
  const install = (directory, spec) =>
    writeFileSync(`${directory}/opencode.json`, JSON.stringify(registration(version, spec, options)))

  async function writeWithFirstRelease() {
    const session = await rig.open({ spec: folderOf(FIRST_RELEASE), options })
    const noted = call("todo", { action: "check", index: 0, note: "12 files" })
    const firstTurn = (await rig.turn(session, [create("a", "b", "c"), rig.work, noted, rig.work])).at(-1)
    await rig.ask(session, { edit: { action: "add", content: "Mine" } })
    const secondTurn = (await rig.turn(session, [check(1), rig.work])).at(-1)
    await rig.ask(session, { edit: { action: "mark", index: 2, was: "c", status: "cancelled" } })
    return { session, firstTurn, secondTurn, list: await items(session) }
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
    const sessions = { linked, abandoned, resumer, sidetracked }
    const lists = await Promise.all(Object.values(sessions).map(items))
    return { directory, sessions, lists, lastRequest, offers: await offers(directory) }
  }

  const [first, second] = [{}, {}]
  beforeAll(async () => {
    for (const release of [FIRST_RELEASE, SECOND_RELEASE]) {
      const folder = folderOf(release)
      mkdirSync(folder)
      await Bun.$`git -C ${CHECKOUT} archive ${release} package.json packages/core packages/plugin-todo | tar -x -C ${folder}`
      symlinkSync(`${CHECKOUT}/node_modules`, `${folder}/node_modules`)
    }
    Object.assign(first, await writeWithFirstRelease())
    Object.assign(second, await writeWithSecondRelease())
    for (const { directory } of [first.session, second]) install(directory, CHECKOUT)
    await rig.start()
  })
  afterAll(() => rig.stop())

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
    expect(await Promise.all(Object.values(second.sessions).map(items))).toMatchObject(second.lists)
    expect(await offers(second.directory)).toMatchObject(second.offers.map(({ time: _, ...offer }) => offer))
  })

  test("its claim closes and ticks the linked file, and its set-aside list comes back", async () => {
    const { linked, sidetracked } = second.sessions
    const steps = [rig.write("label", "To Ada."), rig.shell("test -e label")].map((one) => ({ calls: [one] }))
    const [request] = await rig.turn(linked, steps)
    expectExtends(conversation(request), conversation(second.lastRequest))
    expect(await items(linked)).toMatchObject([second.lists[0][0], { verified: true }, { status: "in_progress" }])
    expect(readFileSync(`${second.directory}/plan.md`, "utf8")).toBe(PLAN.replace(/\[ \](?= Pack| Label)/g, "[x]"))
    await rig.turn(sidetracked, [RESUME])
    expect(await items(sidetracked)).toMatchObject([
      { content: "Paint" },
      { parent: 0 },
      { after: [0], note: "Gently" },
    ])
  })

  test("both releases still open what this one has written", async () => {
    const sessions = [first.session, second.sessions.linked]
    for (const session of sessions) await rig.turn(session, [call("todo", { action: "add", items: ["Newer"] })])
    const lists = await Promise.all(sessions.map((session) => rig.list(session)))
    install(first.session.directory, folderOf(FIRST_RELEASE))
    install(second.directory, folderOf(SECOND_RELEASE))
    await rig.start()
    expect(await Promise.all(sessions.map((session) => rig.list(session)))).toEqual(lists)
    expect(lists.map((lines) => lines.at(-1))).toEqual(["pending: Newer", "pending: Newer"])
  })
})

import { expect, test } from "bun:test"
import { readFileSync } from "node:fs"
import { Screen } from "#harness/host/screen"
import { until } from "#harness/host/server"
import { textOf } from "#harness/model/request"
import { call } from "#harness/model/server"
import { check, create, gate, onBothHosts, prompts, together, write } from "../support/hosts.ts"

const ENTER = "\r"
const TOGGLE = ["\x18", "d"]
const PLAN = create("Find the uses", { content: "Rename them", activeForm: "Renaming call sites" }, "Update the tests")

/** The rows from the checklist's header to its last, without the sidebar beside them. */
function hud(screen) {
  const top = screen.lines.findIndex((line) => /^\s*(✳ |[▾▸] \d+ todo)/.test(line))
  const rows = top < 0 ? [] : [...screen.lines.slice(top), ""].map((line) => line.trim().replace(/ {20}.*/, ""))
  return rows.slice(
    0,
    rows.findIndex((line, position) => position > 0 && !/^(└ {2})?( *\d+ +[✔◼◻◌◈⊘✘] |[…↳] |Next: )/.test(line)),
  )
}

/** The setting as it stands on disk. The hosts save it a moment after it changes. */
function savedAsOpen({ state }) {
  const files = [...new Bun.Glob("**/{kv,plugin.*.view}.json").scanSync({ cwd: state, absolute: true })]
  return /open": ?(true|false)/.exec(files.map((file) => readFileSync(file, "utf8")).join())?.[1]
}

onBothHosts("the checklist", (rig) => {
  const attach = (session, ...size) =>
    new Screen(rig, session.directory, { session: session.id, attach: true }, ...size)

  test("a new session in the host's own process: busy, hidden with the draft kept, idle, clicked, and after a restart", async () => {
    const directory = rig.sandbox.project()
    const held = gate({ text: "Pausing here." })
    rig.model.scriptNext([PLAN, { ...check(0), usage: { output: 6090 } }, held.step])
    {
      await using screen = new Screen(rig, directory, { prompt: "Rename it" })
      const request = await held.reached
      await screen.shows("6.1k tokens", "ctrl+x d hide todos")
      expect(hud(screen)).toEqual([
        expect.stringMatching(/^✳ Renaming call sites… \(\d+s · ↓ 6\.1k tokens\)$/),
        "└  0 ✔ Find the uses",
        "1 ◼ Rename them",
        "2 ◻ Update the tests",
      ])
      const [done, active, open] = ["Find the uses", "Rename them", "Update the tests"].map((text) => screen.cell(text))
      expect([done.isStrikethrough(), active.isBold(), open.isStrikethrough() || open.isBold()].map(Boolean)).toEqual([
        true,
        true,
        false,
      ])
      expect(new Set([screen.cell("✔"), done, active, open].map((cell) => cell.getFgColor())).size).toBe(4)
      // OpenCode 2 cannot tell by itself, and waits only half a second for the interface to say so.
      if (rig.version === 1) expect(textOf(request, "system").join()).toContain("The user is watching")

      await screen.type("my draft", ...TOGGLE)
      await screen.shows("ctrl+x d show todos", "my draft")
      expect(hud(screen).slice(1)).toEqual(["└  Next: Update the tests"])

      held.open()
      await screen.shows("▸ 3 todos (1 done, 1 in progress, 1 pending)", "my draft")
      expect([hud(screen).length, screen.text.includes("show todos")]).toEqual([1, false])
      await screen.click("3 todos")
      await screen.shows("▾ 3 todos", "◼ Rename them")
      await until("the setting to be saved", () => savedAsOpen(screen) === "true")
      await screen.type("\x10")
      await screen.shows("Search")
      await screen.type("Show or hide tasks", ENTER)
      await screen.shows("▸ 3 todos", "my draft")
      await until("the setting to be saved", () => savedAsOpen(screen) === "false")
    }
    await rig.open()
    await using resumed = attach({ directory, id: (await held.reached).session })
    // OpenCode 2 can drop a half-typed chord until it has loaded its models, which may be after the list is shown.
    await resumed.shows("▸ 3 todos (1 done, 1 in progress, 1 pending)", "scripted mock-chat")
    await resumed.type(...TOGGLE)
    await resumed.shows("◼ Rename them")
  })

  test("attached: right after undo, redo, compaction and a switch to a fork, far from the last call, and summed up once finished", async () => {
    const session = await rig.open()
    await rig.turn(session, [PLAN])
    await rig.turn(session, [check(0)])
    // An interface holds only the newest hundred messages.
    for (let message = 0; message < 100; message++) await session.note("Noted.")
    await rig.turn(session, [])
    const second = (await prompts(session))[1].id
    await using screen = attach(session)
    await screen.shows("3 todos (1 done")
    await session.undo(second)
    await screen.shows("3 todos (1 in progress, 2 pending)")
    await session.redo()
    await screen.shows("3 todos (1 done")
    await session.compact()
    await screen.shows("scripted task", "3 todos (1 done")

    const fork = await session.fork(second)
    await fork.send("PATCH", "", { title: "Sidetrack" })
    await screen.type("\x18", "l")
    await screen.shows("Search", "● Scripted")
    await screen.type("Sidetrack")
    // The server does the search. Until it has answered, Enter picks the session that is open.
    await screen.loses("● Scripted")
    await screen.shows(/Sidetrack.+Sidetrack/s)
    await screen.type(ENTER)
    await screen.shows("3 todos (1 in progress, 2 pending)")

    for (const [script, shown] of [
      [[check([0, 1, 2])], 4],
      [[], 0],
    ]) {
      const held = gate()
      const turn = rig.turn(fork, [...script, held.step])
      await held.reached
      await screen.shows("interrupt", ...(shown ? ["✔ Update the tests"] : []))
      expect([hud(screen).length, screen.text.includes("Todos: ")]).toEqual([shown, false])
      held.open()
      await turn
      await screen.loses("interrupt")
      await until("the list to leave", () => hud(screen).length === 0)
      if (shown) await screen.shows("✔ Todos: 3 of 3 done")
    }
  })

  test("subagents stand under their items and leave a mark, a claim names its command, and no second list is in the sidebar", async () => {
    const session = await rig.open()
    const [held, other, parent] = [gate(), gate(), gate()]
    await using screen = attach(session, 150, 44)
    const plan = write("in_progress: Find the uses", "pending: Rename them", "pending: Update the tests")
    const start = (description) => ({ calls: [rig.subagent("general", { description, prompt: description })] })
    const turn = rig.turn(session, [plan, together(start("Update tests"), start("Look around")), parent.step])
    const digging = create("Dig", { content: "Sift", activeForm: "Sifting" })
    const first = (request) => (textOf(request, "user").join().includes("Update tests") ? digging : other.step(request))
    const child = [first, check(0), held.step]
    rig.model.scriptNext(child)
    rig.model.scriptNext(child)
    await screen.shows("2 ◻ Update the tests", "1/2 · Sifting", "↳ Look around", "Context")
    await screen.loses("▼ Todo")
    expect(hud(screen).slice(1)).toEqual([
      "└  0 ◼ Find the uses",
      "1 ◻ Rename them",
      "2 ◻ Update the tests",
      "↳ Update tests 1/2 · Sifting",
      "↳ Look around",
    ])
    await using inside = attach(session.other((await held.reached).session))
    await inside.shows("✳ Sifting…")
    expect(hud(inside).slice(1)).toEqual(["└  0 ✔ Dig", "1 ◼ Sift"])
    for (const one of [held, other, parent]) one.open()
    await turn
    await screen.shows("▾ 3 todos", "2 ◻ Update the tests ↳ 1 left open")
    await screen.loses("↳ Look around")

    // The line lasts until the next prompt, so the interface must have seen this one first.
    const sidetrack = create({ content: "A side task", verify: "test -d ." }, "Another")
    await rig.turn(session, [() => screen.shows("Something else.").then(() => sidetrack)], "Something else.")
    await screen.shows("0 ◼ A side task", "Set aside: Find the uses (3 of 3 open) · /todos to resume")
    await rig.turn(session, [check(0)])
    await screen.shows("0 ◈ A side task — claimed, needs test -d .")
    await screen.loses("Set aside: ")
    await rig.turn(session, [{ calls: [rig.shell("test -d .")] }])
    await screen.shows("0 ✔ A side task · verified")
    await screen.type("/todos", `${ENTER}1x0`)
    await screen.shows(/Command +test -d \. \(exit 0\)/, /Closed +by its check, verified/)
    await screen.type("q")
    await screen.shows("▪ Todos: 1 of 2 done (1 verified), 1 cancelled")
  })

  // The interface reads its options the same way on both hosts, so each tries one.
  test.each([rig.version === 1 ? { enabled: false } : { hud: false }])(
    "with %j the host's sidebar is back and ours is gone",
    async (options) => {
      const session = await rig.open({ options, config: rig.ownTodo })
      await rig.turn(session, [
        call("todowrite", {
          todos: ["a", "b", "c"].map((content) => ({ content, status: "pending", priority: "low" })),
        }),
      ])
      await using screen = attach(session, 150, 44)
      await screen.shows(/▼ Todo/)
      await screen.type("still typing")
      await screen.shows("still typing", /▼ Todo/)
      expect(hud(screen)).toEqual([])
    },
  )

  if (rig.version === 1)
    test("it appears though the interface's event stream opens only after the server has answered", async () => {
      const session = await rig.open()
      await rig.turn(session, [PLAN])
      const answered = Promise.withResolvers()
      await using slow = Bun.serve({
        hostname: "127.0.0.1",
        port: 0,
        idleTimeout: 0,
        async fetch(request) {
          const { pathname, search } = new URL(request.url)
          if (pathname.endsWith("/event")) await answered.promise
          const body = await request.text()
          const response = await fetch(rig.server.url + pathname + search, {
            method: request.method,
            headers: { ...request.headers.toJSON(), "accept-encoding": "identity" },
            body: body || undefined,
          })
          if (body.includes(session.id)) answered.resolve(rig.ask(session))
          return response
        },
      })
      await using screen = new Screen(rig, session.directory, {
        session: session.id,
        attach: true,
        url: slow.url.origin,
      })
      expect(await screen.shows("3 todos")).toContain("◼ Find the uses")
    })

  test("80×24: as the bare host with no list, then with 40 long CJK items, a key, a row count and a mistake in the options", async () => {
    const session = await rig.open({ options: { hud: { key: "ctrl+t", rows: 7 }, surfce: "auto" } })
    const bareSession = await rig.open({ options: false })
    for (const each of [session, bareSession])
      await rig.turn(each, [{ text: Array.from({ length: 40 }, (_, n) => `- line ${n}`).join("\n") }])
    const rowOfLastLine = async (screen, suggested) => {
      await screen.type("/todo")
      await screen.shows(suggested)
      await screen.type("\x03")
      await screen.loses("/todo")
      return (await screen.shows("line 39")).split("\n").findIndex((line) => line.includes("line 39"))
    }
    await using screen = attach(session, 80, 24)
    await screen.shows("line 39", "surfce")
    {
      await using bare = attach(bareSession, 80, 24)
      await bare.shows("line 39")
      expect(await rowOfLastLine(screen, "View and edit todos")).toBe(await rowOfLastLine(bare, "/todo"))
    }

    const items = Array.from(
      { length: 40 },
      (_, n) => `第${n}項 \u001b]0;title\u0007${"設定の読み込みを整理する".repeat(8)}`,
    )
    await rig.turn(session, [create(...items), check(Array.from({ length: 25 }, (_, n) => n))])
    await screen.shows("▾ 40 todos (25 done")
    const rows = hud(screen)
    expect(rows.map((row) => row.replace(/ 設定.*…$/, ""))).toEqual([
      "▾ 40 todos (25 done, 1 in progress, 14 pending)",
      "└  24 ✔ 第24項",
      "25 ◼ 第25項",
      "26 ◻ 第26項",
      "27 ◻ 第27項",
      "… +12 pending, 24 done",
    ])
    screen.resize(100, 50)
    await screen.shows("+11 pending")
    expect(hud(screen)).toHaveLength(7)
    await screen.type("\x14")
    await screen.shows("▸ 40 todos")
  })
})

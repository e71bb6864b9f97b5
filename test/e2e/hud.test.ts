import { expect, test } from "bun:test"
import { Screen } from "#harness/host/screen"
import { until } from "#harness/host/server"
import { reminders, textOf } from "#harness/model/request"
import { call } from "#harness/model/server"
import { check, create, gate, onBothHosts, prompts, write } from "../support/hosts.ts"

const ENTER = "\r"
const ESCAPE = "\x1b"
const TOGGLE = ["\x18", "d"]
const PLAN = create("Find the uses", { content: "Rename them", activeForm: "Renaming call sites" }, "Update the tests")

/** The rows from the checklist's header to its last. */
function hud(screen) {
  const top = screen.lines.findIndex((line) => /^\s*(✳ |[▾▸] \d+ task)/.test(line))
  const rows = top < 0 ? [] : [...screen.lines.slice(top), ""].map((line) => line.trim())
  return rows.slice(
    0,
    rows.findIndex((line, position) => position > 0 && !/^(└ {2})?([✔◼◻⊘✘…↳] |Next: )/.test(line)),
  )
}

onBothHosts("the checklist", (rig) => {
  const attach = (session, ...size) =>
    new Screen(rig, session.directory, { session: session.id, attach: true }, ...size)
  const pick = async (screen, choice) => {
    await screen.shows("Search")
    await screen.type(choice, ENTER)
  }

  test("a new session in the host's own process: busy, hidden with the draft kept, idle, clicked, and after a restart", async () => {
    const directory = rig.sandbox.project()
    const held = gate({ text: "Pausing here." })
    rig.model.scriptNext([PLAN, { ...check(0), usage: { output: 6090 } }, held.step])
    {
      await using screen = new Screen(rig, directory, { prompt: "Rename it" })
      const request = await held.reached
      await screen.shows("6.1k tokens", "ctrl+x d hide tasks")
      expect(hud(screen)).toEqual([
        expect.stringMatching(/^✳ Renaming call sites… \(\d+s · ↓ 6\.1k tokens\)$/),
        "└  ✔ Find the uses",
        "◼ Rename them",
        "◻ Update the tests",
      ])
      const [done, active, open] = ["Find the uses", "Rename them", "Update the tests"].map((text) => screen.cell(text))
      expect([done.isStrikethrough(), active.isBold(), open.isStrikethrough() || open.isBold()].map(Boolean)).toEqual([
        true,
        true,
        false,
      ])
      expect(new Set([screen.cell("✔"), done, active, open].map((cell) => cell.getFgColor())).size).toBe(4)
      expect(textOf(request, "system").join()).toContain("The user is watching")

      await screen.type("my draft", ...TOGGLE)
      await screen.shows("ctrl+x d show tasks", "my draft")
      expect(hud(screen).slice(1)).toEqual(["└  Next: Update the tests"])

      held.open()
      await screen.shows("▸ 3 tasks (1 done, 1 in progress, 1 open)", "my draft")
      expect([hud(screen).length, screen.text.includes("show tasks")]).toEqual([1, false])
      await screen.click("3 tasks")
      await screen.shows("▾ 3 tasks", "◼ Rename them")
      await screen.type("\x10")
      await pick(screen, "Show or hide tasks")
      await screen.shows("▸ 3 tasks", "my draft")
      await Bun.sleep(500)
    }
    await using resumed = new Screen(rig, directory, { session: (await held.reached).session })
    await resumed.shows("▸ 3 tasks (1 done, 1 in progress, 1 open)")
    await resumed.type(...TOGGLE)
    await resumed.shows("◼ Rename them")
    await Bun.sleep(500)
  })

  test("attached: right after undo, redo, compaction and a switch to a fork, far from the last call, and gone once finished", async () => {
    const session = await rig.open()
    await rig.turn(session, [PLAN])
    await rig.turn(session, [check(0)])
    for (let turn = 0; turn < 51; turn++) await rig.turn(session, [])
    const second = (await prompts(session))[1].id
    await using screen = attach(session)
    await screen.shows("3 tasks (1 done")
    await session.undo(second)
    await screen.shows("3 tasks (1 in progress, 2 open)")
    await session.redo()
    await screen.shows("3 tasks (1 done")
    await session.compact()
    await screen.shows("scripted task", "3 tasks (1 done")

    const fork = await session.fork(second)
    await fork.send("PATCH", "", { title: "Sidetrack" })
    await screen.type("\x18", "l")
    await pick(screen, "Sidetrack")
    await screen.shows("3 tasks (1 in progress, 2 open)")

    for (const [script, shown] of [
      [[check([0, 1, 2])], 4],
      [[], 0],
    ]) {
      const held = gate()
      const turn = rig.turn(fork, [...script, held.step])
      await held.reached
      await screen.shows("interrupt", ...(shown ? ["✔ Update the tests"] : []))
      expect(hud(screen)).toHaveLength(shown)
      held.open()
      await turn
      await screen.loses("interrupt")
      await until("the list to leave", () => hud(screen).length === 0)
    }
  })

  test("a running subagent is a nested line in its parent, and its own view shows its own list", async () => {
    const session = await rig.open()
    const held = gate()
    rig.model.scriptNext([create("Dig", { content: "Sift", activeForm: "Sifting" }), check(0), held.step])
    await using screen = attach(session)
    const turn = rig.turn(session, [PLAN, { calls: [rig.subagent("general")] }])
    const child = session.other((await held.reached).session)
    await screen.shows("1/2 · Sifting")
    expect(hud(screen).slice(1, 3)).toEqual(["└  ◼ Find the uses", "↳ Scripted subtask 1/2 · Sifting"])
    await using inside = attach(child)
    await inside.shows("✳ Sifting…")
    expect(hud(inside).slice(1)).toEqual(["└  ✔ Dig", "◼ Sift"])
    held.open()
    await turn
    await screen.loses("1/2 · Sifting")
  })

  test("/todos edits the list with no model call, the model is told, and the host's sidebar shows no second list", async () => {
    const session = await rig.open()
    await rig.turn(session, [
      write("completed: Alpha", "in_progress: Beta", "pending: Gamma", "pending: Delta"),
      call("todo", { action: "update", index: 3, status: "blocked", note: "needs a key" }),
    ])
    await using screen = attach(session, 150, 44)
    await screen.shows("⊘ Delta — needs a key", "Context")
    await screen.loses("▼ Todo")
    await screen.type("/todos", ENTER)
    await screen.shows("Add an item", "⊘ Delta needs a key")
    for (const [item, action, after] of [
      ["Alpha", "Reopen", "◻ Alpha"],
      ["Beta", "Check", "✔ Beta"],
      ["Gamma", "Cancel", "✘ Gamma"],
    ]) {
      await pick(screen, item)
      await pick(screen, action)
      await screen.shows(after, "Add an item")
    }
    await pick(screen, "Alpha")
    await pick(screen, "Reword")
    await screen.type(" again", ENTER)
    await pick(screen, "Add an item")
    await screen.type("Epsilon", ENTER)
    await pick(screen, "Copy as Markdown")
    await until("the clipboard", () => screen.clipboard)
    expect(screen.clipboard).toBe(
      "- [ ] Alpha again\n- [x] Beta\n- [ ] ~~Gamma~~\n- [ ] Delta (blocked) — needs a key\n- [ ] Epsilon",
    )
    expect(rig.model.steps(session.id)).toHaveLength(3)
    expect(reminders((await rig.turn(session, []))[0])[0]).toMatch(
      /The user edited.*0 \[pending\] Alpha again.*4 \[pending\] Epsilon/s,
    )

    await screen.type("/todos", ENTER)
    await pick(screen, "Clear the list")
    await pick(screen, "Remove every item")
    await screen.shows("Add an item")
    await screen.type(ESCAPE)
    await screen.loses("Add an item")
    expect([hud(screen), await rig.list(session)]).toEqual([[], []])
  })

  test.each([{ enabled: false }, { hud: false }])(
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

  test("with no list, the screen is that of the bare host", async () => {
    const seen = async (options) => {
      const session = await rig.open({ options })
      await rig.turn(session, [{ text: Array.from({ length: 40 }, (_, n) => `- line ${n}`).join("\n") }])
      await using screen = attach(session, 80, 24)
      await screen.shows("line 39")
      await screen.type("/todo")
      await screen.shows(options ? "View and edit todos" : "/todo")
      await screen.type("\x03")
      await screen.loses("/todo")
      await screen.shows("line 39")
      return screen.lines.findIndex((line) => line.includes("line 39"))
    }
    expect(await seen({})).toBe(await seen(false))
  })

  test("80×24 with 40 long CJK items, under options written once: a key, a row count and a mistake", async () => {
    const session = await rig.open({ options: { hud: { key: "ctrl+t", rows: 7 }, surfce: "auto" } })
    const items = Array.from(
      { length: 40 },
      (_, n) => `第${n}項 \u001b]0;title\u0007${"設定の読み込みを整理する".repeat(8)}`,
    )
    await rig.turn(session, [create(...items), check(Array.from({ length: 25 }, (_, n) => n))])
    await using screen = attach(session, 80, 24)
    await screen.shows("40 tasks", "surfce")
    const rows = hud(screen)
    expect(rows.map((row) => row.replace(/ 設定.*…$/, ""))).toEqual([
      "▾ 40 tasks (25 done, 1 in progress, 14 open)",
      "└  ✔ 第24項",
      "◼ 第25項",
      "◻ 第26項",
      "◻ 第27項",
      "… +12 pending, 24 done",
    ])
    screen.resize(100, 50)
    await screen.shows("+11 pending")
    expect(hud(screen)).toHaveLength(7)
    await screen.type("\x14")
    await screen.shows("▸ 40 tasks")
    await screen.type("\x14")
    await screen.shows("▾ 40 tasks")
    await Bun.sleep(500)
  })
})

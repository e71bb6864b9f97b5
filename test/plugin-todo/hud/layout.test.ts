import { expect, test } from "bun:test"
import * as fc from "fast-check"
import { Status } from "#core/list/item"
import { followTurn } from "#plugin/hud/history"
import { layout } from "#plugin/hud/layout"
import { wrap } from "#plugin/hud/row"
import { list, listOf, numbered, pending } from "../../support/lists.ts"

const TURN = { elapsed: 102_000, tokens: 6100 }
const PLAN = [
  ...list("completed: Find"),
  { content: "Rename", activeForm: "Renaming", status: "in_progress" },
  ...pending(5),
]
const drawn = (scene, room) =>
  layout(
    { subagents: [], open: true, ...scene, list: numbered(scene.list ?? PLAN) },
    { width: 80, height: 40, rows: 8, ...room },
  ).map((row) => row.map((span) => span.text).join(""))

test("busy, the list hangs from the active form, the time and the tokens, with a count of the rest", () => {
  expect(drawn({ turn: TURN }, { rows: 5 })).toEqual([
    "✳ Renaming… (1m 42s · ↓ 6.1k tokens)",
    "  └  0 ✔ Find",
    "     1 ◼ Rename",
    "     2 ◻ Step 0",
    "     … +4 pending",
  ])
})

test("sub-steps are indented, an item that waits says for what, and neither hides the next one", () => {
  const { items } = listOf("pending: Ship", "pending: Build", "  pending: Link")
  const list = items.with(0, { ...items[0], after: [1] })
  expect(drawn({ list }).slice(1)).toEqual(["  └  0 ◌ Ship — waits for 1", "     1 ◻ Build", "     2   ◻ Link"])
  expect(drawn({ list, turn: TURN, open: false })[1]).toBe("  └  Next: Link")
})

test("a problem with the linked file has a row, also when the list is finished", () => {
  const fileProblem = "The file has a merge conflict."
  const rows = drawn({ fileProblem }, { rows: 5 })
  expect([rows.length, rows.at(-1)]).toEqual([5, fileProblem])
  expect(drawn({ fileProblem, list: list("completed: a") })).toEqual([fileProblem])
})

test("hidden, a busy session shows the next item and an idle one only its header", () => {
  expect(drawn({ turn: TURN, open: false }).slice(1)).toEqual(["  └  Next: Step 0"])
  expect(drawn({ open: false })).toEqual(["▸ 7 todos (1 done, 1 in progress, 5 pending)"])
})

test("every status has its own mark, and only a blocked item shows its note", () => {
  const items = Status.literals.map((status) => ({ content: "a", status, note: "why" }))
  expect(drawn({ list: items }).map((row) => row.slice(5))).toEqual([
    expect.stringContaining("1 blocked, 1 cancelled"),
    "0 ◻ a",
    "1 ◼ a",
    "2 ⊘ a — why",
    "3 ✔ a",
    "4 ✘ a",
  ])
})

test("a finished list stays whole in the turn that finished it, and as one line until the next prompt", () => {
  const finished = list("completed: a", "cancelled: b")
  const heights = [
    { list: [], turn: TURN, changedSincePrompt: true },
    { list: finished },
    { list: finished, turn: TURN },
    { list: finished, turn: TURN, changedSincePrompt: true },
  ]
  expect(heights.map((scene) => drawn(scene).length)).toEqual([0, 0, 0, 3])
  expect(drawn({ list: finished, changedSincePrompt: true })).toEqual(["▪ Todos: 1 of 2 done, 1 cancelled"])
  expect(drawn({ list: [{ ...finished[0], verified: true }], changedSincePrompt: true, file: "TODO.md" })).toEqual([
    "✔ Todos: 1 of 1 done (1 verified) · TODO.md",
  ])
})

test("a claim has its own mark and names its command, and verified is told from ticked", () => {
  const [ticked, claimed] = list("completed: a", "in_progress: b")
  expect(drawn({ list: [ticked, { ...ticked, verified: true }, { ...claimed, awaits: ["bun test"] }] })).toEqual([
    "▾ 3 todos (2 done, 1 claimed)",
    "  └  0 ✔ a",
    "     1 ✔ a · verified",
    "     2 ◈ b — claimed, needs bun test",
  ])
})

test("a long text leaves room for the reason that it is blocked", () => {
  const blocked = { content: "long ".repeat(40), status: "blocked", note: "needs a key" }
  expect(drawn({ list: [blocked] })[1]).toEndWith("… — needs a key")
})

test("the row for what was just finished goes to the closed item above the active item", () => {
  const items = [...list("completed: a", "completed: b", "in_progress: c"), ...pending(5), ...list("cancelled: z")]
  expect(
    drawn({ list: items }, { rows: 5 })
      .find((row) => /[✔✘]/.test(row))
      .slice(5),
  ).toBe("1 ✔ b")
})

test("a sub-step whose parent is left out is not indented under another item", () => {
  const { items } = listOf("blocked: a", "pending: b", "  in_progress: c", "pending: d", "pending: e")
  expect(drawn({ list: items }, { rows: 4 }).slice(1, 3)).toEqual(["  └  0 ⊘ a", "     2 ◼ c"])
})

test("the header names the linked file, without its folders if room is short", () => {
  const scene = { list: pending(1), file: "specs/001-login/tasks.md" }
  expect(drawn(scene)[0]).toBe("▾ 1 todo (1 pending) · specs/001-login/tasks.md")
  expect(drawn({ ...scene, turn: TURN }, { width: 60 })[0]).toBe("✳ Working… (1m 42s · ↓ 6.1k tokens) · tasks.md")
})

test("a list to resume takes one line, within the checklist's rows", () => {
  const offer = { isSetAside: true, first: "Old plan", open: 2, total: 3 }
  const line = "Set aside: Old plan (2 of 3 open) · /todos to resume"
  expect(drawn({ list: [], offer })).toEqual([line])
  expect(drawn({ offer }, { rows: 5 }).slice(3)).toEqual(["     … +4 pending, 1 done", line])
})

test.each([
  [60, 8],
  [24, 6],
  [16, 4],
  [8, 3],
])("a terminal of %i rows gives it %i", (height, rows) => {
  expect(drawn({ list: [...PLAN, ...PLAN] }, { height })).toHaveLength(rows)
})

test("a subagent stands under its item or apart, and those left out are counted", () => {
  const subagents = [
    { title: "One", worksFor: "Step 3", list: numbered(PLAN) },
    { title: "Two", list: [] },
    { title: "Three", list: [] },
  ]
  expect(drawn({ subagents }, { rows: 6 }).slice(1)).toEqual([
    "  └  1 ◼ Rename",
    "     5 ◻ Step 3",
    "         ↳ One 1/7 · Renaming",
    "     ↳ Two",
    "     … +4 pending, 1 done, 1 subagent",
  ])
})

test("a subagent that returned with work open leaves a mark, from the item's record", () => {
  const [item] = list("in_progress: a")
  const recorded = { ...item, record: { subagents: [{ title: "One", open: 2 }] } }
  expect(drawn({ list: [recorded] }).slice(1)).toEqual(["  └  0 ◼ a ↳ 2 left open"])
  expect(drawn({ list: [{ ...recorded, status: "completed" }], changedSincePrompt: true })).toEqual([
    "▪ Todos: 1 of 1 done ↳ subagents left 2 open",
  ])
})

test("lines are cut by cells and between graphemes, and the figures outlast the title", () => {
  const items = list(`in_progress: ${"設定".repeat(20)}`, `pending: ${"👩‍👩‍👧".repeat(20)}`)
  expect(drawn({ list: items, turn: TURN }, { width: 42 })[0]).toBe("✳ 設定設定設定設… (1m 42s · ↓ 6.1k tokens)")
  expect(drawn({ list: items }, { width: 15 }).slice(1)).toEqual(["  └  0 ◼ 設定…", "     1 ◻ 👩‍👩‍👧👩‍👩‍👧…"])
})

test("at any size it fits, emits no control code, keeps the active item and accounts for every other", () => {
  const text = fc.string({ unit: "binary", maxLength: 60 })
  const item = fc.record({ content: text, note: text, status: fc.constantFrom(...Status.literals) })
  const room = fc.record({
    width: fc.integer({ min: 0, max: 120 }),
    height: fc.integer({ min: 1, max: 60 }),
    rows: fc.integer({ min: 3, max: 20 }),
  })
  const property = fc.property(
    fc.array(item, { maxLength: 40, size: "max" }),
    fc.array(fc.record({ title: text, list: fc.array(item) })),
    room,
    (others, subagents, room) => {
      const scene = { list: [...others, { content: "now", status: "in_progress" }], subagents, turn: TURN }
      const rows = drawn(scene, room)
      expect(rows.length).toBeLessThanOrEqual(room.rows)
      expect(Math.max(...rows.map((row) => Bun.stringWidth(row)))).toBeLessThanOrEqual(room.width)
      expect(rows.join("")).not.toMatch(/\p{Cc}/u)
      const wide = drawn(scene, { ...room, width: 400 })
        .slice(1)
        .map((row) => row.slice(5))
      const counted = wide.at(-1).startsWith("… +") ? wide.pop().match(/\d+/g) : []
      expect(wide.some((row) => /^ *\d+ ◼/.test(row))).toBe(true)
      expect(counted.reduce((sum, amount) => sum + Number(amount), wide.length)).toBe(
        scene.list.length + subagents.length,
      )
    },
  )
  fc.assert(property, { seed: 80, numRuns: 200 })
})

test("a turn keeps its start and its tokens when its first messages have scrolled out of the host's window", () => {
  const [prompt, first, second] = [0, 30, 12].map((outputTokens, n) => ({
    id: `${n}`,
    user: n === 0,
    time: 100 + n,
    outputTokens,
  }))
  const turn = followTurn(followTurn(undefined, "s", [prompt, first]), "s", [second])
  expect([turn.start, turn.tokens]).toEqual([100, 42])
  expect(followTurn(turn, "s", [second, { ...prompt, id: "next", time: 200 }])).toMatchObject({ start: 200, tokens: 0 })
})

test("optional items are counted apart and keep no list open, and skipped lines are counted", () => {
  const list = [...PLAN.slice(0, 2), { content: "Ribbon", status: "pending", optional: true }]
  const plan = { file: "a.md", skipped: [{ line: 4, reason: "boxInCode" }] }
  expect(drawn({ ...plan, list })).toEqual([
    "▾ 3 todos (1 done, 1 in progress, 1 optional) · a.md, 1 line skipped",
    "  └  0 ✔ Find",
    "     1 ◼ Rename",
    "     2 ◻ Ribbon · optional",
  ])
  expect(drawn({ ...plan, list: list.toSpliced(1, 1), changedSincePrompt: true })).toEqual([
    "✔ Todos: 1 of 2 done, 1 optional · a.md, 1 line skipped",
  ])
  for (const turn of [undefined, TURN]) expect(drawn({ ...plan, list, turn }, { width: 64 })[0]).toEndWith("skipped")
})

test("a run has rows below the list: its progress, its first question, and what to type", () => {
  const questions = ["Which port, ".repeat(30), "Why?"].map((text) => ({ item: "Serve", text }))
  const run = { phase: "running", title: "Running TODO.md, 1 of 7 done", detail: "Try 1, 3s", questions }
  expect(drawn({ run }, { width: 44, height: 20 }).slice(5)).toEqual([
    "✳ Running TODO.md, 1 of 7 done · /todos stop",
    "  Try 1, 3s",
    "? Serve: Which port, Which port, Which port,",
    "  Which port, Which port, Which port, Which…",
    "  /todos answer TEXT · 1 more to answer",
  ])
  const ended = { ...run, phase: "unfinished", title: "It has ended", detail: "", questions: [], endedAt: 1 }
  expect(drawn({ list: [], run: ended })).toEqual(["▪ It has ended · /todos run goes on"])
})

test("a long word is broken between whole characters", () => {
  expect(wrap("aaa👨‍👩‍👧bbe\u0301c", 4)).toEqual(["aaa", "👨‍👩‍👧bb", "e\u0301c"])
})

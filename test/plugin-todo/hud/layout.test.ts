import { expect, test } from "bun:test"
import * as fc from "fast-check"
import { Status } from "#core/list/item"
import { layout } from "#plugin/hud/layout"
import { advance } from "#plugin/hud/turn"
import { list, listOf, numbered, pending } from "../../support/lists.ts"

const TURN = { elapsed: 102_000, tokens: 6100, touchedList: false }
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
    "  └  ✔ Find",
    "     ◼ Rename",
    "     ◻ Step 0",
    "     … +4 pending",
  ])
})

test("sub-steps are indented, an item that waits says for what, and neither hides the next one", () => {
  const { items } = listOf("pending: Ship", "pending: Build", "  pending: Link")
  const list = items.with(0, { ...items[0], after: [1] })
  expect(drawn({ list }).slice(1)).toEqual(["  └  ◌ Ship — waits for 1", "     ◻ Build", "       ◻ Link"])
  expect(drawn({ list, turn: TURN, open: false })[1]).toBe("  └  Next: Link")
})

test("hidden, a busy session shows the next item and an idle one only its header", () => {
  expect(drawn({ turn: TURN, open: false }).slice(1)).toEqual(["  └  Next: Step 0"])
  expect(drawn({ open: false })).toEqual(["▸ 7 tasks (1 done, 1 in progress, 5 open)"])
})

test("every status has its own mark, and only a blocked item shows its note", () => {
  const items = Status.literals.map((status) => ({ content: "a", status, note: "why" }))
  expect(drawn({ list: items }).map((row) => row.slice(5))).toEqual([
    expect.stringContaining("1 blocked, 1 cancelled"),
    "◻ a",
    "◼ a",
    "⊘ a — why",
    "✔ a",
    "✘ a",
  ])
})

test("no list takes no room, and a finished one stays only in the turn that finished it", () => {
  const finished = list("completed: a", "cancelled: b")
  const heights = [
    { list: [], turn: TURN },
    { list: finished },
    { list: finished, turn: TURN },
    { list: finished, turn: { ...TURN, touchedList: true } },
  ]
  expect(heights.map((scene) => drawn(scene).length)).toEqual([0, 0, 0, 3])
})

test.each([
  [60, 8],
  [24, 6],
  [16, 4],
  [8, 3],
])("a terminal of %i rows gives it %i", (height, rows) => {
  expect(drawn({ list: [...PLAN, ...PLAN] }, { height })).toHaveLength(rows)
})

test("subagents nest under the active item, and those left out are counted", () => {
  const subagents = ["One", "Two", "Three"].map((title) => ({ title, list: numbered(PLAN) }))
  expect(drawn({ subagents }, { rows: 4 }).slice(1)).toEqual([
    "  └  ◼ Rename",
    "       ↳ One 1/7 · Renaming",
    "     … +5 pending, 1 done, 2 subagents",
  ])
})

test("lines are cut by cells and between graphemes, and the figures outlast the title", () => {
  const items = list(`in_progress: ${"設定".repeat(20)}`, `pending: ${"👩‍👩‍👧".repeat(20)}`)
  expect(drawn({ list: items, turn: TURN }, { width: 42 })[0]).toBe("✳ 設定設定設定設… (1m 42s · ↓ 6.1k tokens)")
  expect(drawn({ list: items }, { width: 13 }).slice(1)).toEqual(["  └  ◼ 設定…", "     ◻ 👩‍👩‍👧👩‍👩‍👧…"])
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
      expect(wide.some((row) => row.startsWith("◼"))).toBe(true)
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
  const turn = advance(advance(undefined, "s", [prompt, first]), "s", [second])
  expect([turn.start, turn.tokens]).toEqual([100, 42])
  expect(advance(turn, "s", [second, { ...prompt, id: "next", time: 200 }])).toMatchObject({ start: 200, tokens: 0 })
})

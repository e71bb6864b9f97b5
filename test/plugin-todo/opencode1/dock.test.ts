import { expect, test } from "bun:test"
import { Dock, toRows } from "#plugin/opencode1/dock"
import { listOf } from "../../support/lists.ts"

const texts = (items) => toRows({ list: items }).map(({ content }) => content)
const one = (fields) => [{ number: 0, content: "a", status: "pending", ...fields }]

function dockReading(read) {
  const dock = new Dock(read)
  const written = []
  dock.table.write = async (session, rows) => void written.push([session, ...rows.map(({ content }) => content)])
  return { dock, written }
}

test("depth is kept by spaces that a page does not collapse", () => {
  expect(texts(listOf("pending: a", "  pending: b", "    pending: c").items)).toEqual(["a", "↳ b", "\u2003↳ c"])
})

test("what the dock has no status for is said in words, after a text of any length", () => {
  expect(toRows({ list: one({ status: "blocked" }) })).toEqual([
    { content: "a — blocked", status: "pending", priority: "medium" },
  ])
  expect(texts(one({ optional: true }))).toEqual(["a — optional"])
  expect(texts(one({ content: "word\n".repeat(400), awaits: ["make"] }))[0]).toMatch(
    /^[word ]{159}… — claimed, needs make$/,
  )
})

test("a change that waits to be accepted is said on its row, and skipped lines on the last, so that the count stays true", () => {
  const { items } = listOf("pending: a", "pending: b")
  const rows = toRows({
    list: items.with(0, { ...items[0], unaccepted: { missing: true } }),
    skipped: [{ line: 4, reason: "boxInCode" }],
  })
  expect(rows.map(({ content }) => content)).toEqual([
    "a — missing in the file, not accepted",
    "b — 1 line skipped in the plan's file",
  ])
})

test.each(["👩‍👩‍👧", "🇳🇴", "👍🏽", "e\u0301"])(
  "%s stays whole where a long word is broken, and where a text is cut",
  (emoji) => {
    expect(texts(one({ content: `${"a".repeat(39)}${emoji}b` }))).toEqual([`${"a".repeat(39)}${emoji}\u200bb`])
    expect(texts(one({ content: `${"a ".repeat(79)}${emoji} and more` }))).toEqual([`${"a ".repeat(79)}…`])
  },
)

test("each step writes an unfinished list again, unless a newer one waits", async () => {
  const { dock, written } = dockReading()
  for (const fields of [undefined, { content: "a" }, undefined, { content: "b", status: "completed" }, undefined]) {
    if (fields) dock.show("1", { list: one(fields) })
    dock.repeat("1")
    await dock.flush()
  }
  expect(written.map(([, content]) => content)).toEqual(["a", "a", "b"])
})

test("only the newest list of each session is written, not at once, and not if the session is deleted", async () => {
  const { dock, written } = dockReading()
  for (const [session, content] of ["1a", "2b", "1c", "3d"]) dock.show(session, { list: one({ content }) })
  dock.forget("3")
  await Promise.resolve()
  expect(written).toEqual([])
  await dock.flush()
  expect(written).toEqual([
    ["1", "c"],
    ["2", "b"],
  ])
})

test("a list that was slow to read does not overwrite a newer one", async () => {
  const reading = Promise.withResolvers()
  const { dock, written } = dockReading(() => reading.promise)
  dock.refresh("1")
  void dock.flush()
  dock.show("1", { list: one({ content: "new" }) })
  const flushed = dock.flush()
  reading.resolve({ list: one({ content: "old" }) })
  await flushed
  expect(written.at(-1)).toEqual(["1", "new"])
})

test("a session's update is read only for an undo or a redo, and a list that cannot be read empties the dock", async () => {
  const { dock, written } = dockReading(async (_, undoneFrom) =>
    undoneFrom ? { list: one({ content: undoneFrom }) } : undefined,
  )
  for (const undoneFrom of [undefined, "m1", "m1", undefined, undefined]) {
    dock.onSessionUpdate("1", undoneFrom)
    await dock.flush()
  }
  expect(written).toEqual([["1", "m1"], ["1"]])
})

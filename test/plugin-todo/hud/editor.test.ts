import { expect, test } from "bun:test"
import * as Result from "effect/Result"
import * as fc from "fast-check"
import { Status } from "#core/list/item"
import { editInPlace } from "#core/user/edit"
import { Editor } from "#plugin/hud/editor/editor"
import { fieldOf, textOf, typeInto } from "#plugin/hud/editor/field"
import { click, press } from "#plugin/hud/editor/keys"
import { layoutEditor } from "#plugin/hud/editor/layout"
import { strokeOf } from "#plugin/hud/terminal"
import { lines, listOf, numbered, pending } from "../../support/lists.ts"

/** The room that the editor has in a terminal of 80×24. */
const SIZE = { width: 74, height: 20 }
const steps = (amount) => ({ items: numbered(pending(amount)), nextNumber: amount })

/** Each character is a key, and so is each name in angle brackets. */
const strokes = (keys) =>
  keys
    .match(/<[a-z+]+>|./gsu)
    .map((key) => (key.length > 2 ? { kind: "key", name: key.slice(1, -1) } : { kind: "text", text: key }))

/** An editor on core's own edits. `extra` adds to each answer, or replaces it. */
async function open(list, { session = "first", extra = () => ({}), copies = true } = {}) {
  const world = { list, entry: 1, asked: [], events: [] }
  const view = () => ({ list: world.list.items, file: world.list.file, entry: world.entry })
  const ask = async (question) => {
    world.asked.push(question)
    await new Promise(setImmediate)
    if (question.edit && !["resume", "link"].includes(question.edit.action)) {
      const outcome = editInPlace(world.list, question.edit)
      if (Result.isFailure(outcome)) return { problem: outcome.failure.message }
      Object.assign(world, { list: outcome.success.list, entry: world.entry + 1 })
    }
    return { ...view(), ...(await extra(question)) }
  }
  const outside = {
    ask,
    createSession: async () => "new",
    goTo: (id) => world.events.push(`went to ${id}`),
    model: () => "mock/selected",
    copy: () => copies,
    alert: (_, text) => world.events.push(text),
    show: () => {},
    close: () => world.events.push("closed"),
  }
  const editor = new Editor(outside, session ?? undefined, view())
  editor.size = SIZE
  await editor.enqueue(() => editor.refresh())
  const take = (stroke, time = 0) =>
    editor.enqueue(
      () => press(editor, stroke, time),
      () => world.events.push(stroke.text),
    )
  const rows = (size = SIZE) => layoutEditor(editor.state, size).map(({ row }) => row.map(({ text }) => text).join(""))
  return Object.assign(world, {
    editor,
    take,
    rows,
    text: () => rows().join("\n"),
    cursor: () =>
      rows()
        .find((row) => row.startsWith("›"))
        ?.slice(2)
        .trim(),
    lines: () => lines(world.list.items),
    /** All at once, without waiting for the server. */
    type: (keys, time = 0) => Promise.all(strokes(keys).map((key) => take(key, time))),
    paste: (text) => take({ kind: "paste", text }),
    replace: (next) => {
      Object.assign(world, { list: next, entry: world.entry + 1 })
      editor.follow(view())
    },
  })
}

test("it opens on the active item, and two keys cancel the eighth and stay on it", async () => {
  expect((await open(listOf("completed: a", "pending: b", "in_progress: c"))).cursor()).toBe("2 ◼ c")
  const ten = await open(steps(10))
  await ten.type("7x")
  expect(ten.cursor()).toBe("7 ✘ Step 7")
})

test.each([
  [" ", "completed"],
  ["s", "in_progress"],
  ["b", "blocked"],
  ["x", "cancelled"],
])("%j makes an item %s, and pending again", async (key, status) => {
  const one = await open(steps(1))
  await one.type(key)
  expect(one.lines()).toEqual([`${status}: Step 0`])
  await one.type(key)
  expect(one.lines()).toEqual(["pending: Step 0"])
})

test("the cursor goes with an item that is moved or indented, and stays on its row after a deletion", async () => {
  const four = await open(steps(4))
  await four.type("JJ<tab>")
  expect(four.lines()).toEqual(["pending: Step 1", "pending: Step 2", "  pending: Step 0", "pending: Step 3"])
  await four.type("<shift+tab><shift+up>d")
  expect([four.cursor(), four.list.items.length]).toEqual(["2 ◻ Step 2", 3])
})

test("typing at once does exactly what typing slowly does", async () => {
  const keys = fc.constantFrom(..."jk sbxJKdGg3", "<tab>", "<shift+tab>", "anew<return><escape>", "e!<return>")
  const property = fc.asyncProperty(fc.array(keys, { minLength: 1, maxLength: 25, size: "max" }), async (typed) => {
    const [fast, slow] = [await open(steps(30)), await open(steps(30))]
    await fast.type(typed.join(""))
    for (const key of strokes(typed.join(""))) await slow.take(key)
    expect([fast.list, fast.cursor()]).toEqual([slow.list, slow.cursor()])
  })
  await fc.assert(property, { seed: 11, numRuns: 40 })
})

test("a refusal is shown, and the keys that counted on the edit are dropped", async () => {
  const { items } = steps(2)
  const linked = await open({
    items: items.map((item) => ({ ...item, ticked: false })),
    nextNumber: 2,
    file: "TODO.md",
  })
  await linked.type("dx")
  expect(linked.lines()).toEqual(["pending: Step 0", "pending: Step 1"])
  expect(linked.text()).toMatch(/only there\.\sThe\skeys\styped\safter\sit\swere\signored/)
})

test("a silent server is reported, and what was typed is kept", async () => {
  const silent = await open(steps(1), { extra: ({ edit }) => edit && Promise.reject(new Error("timed out")) })
  await silent.type("nmy note<return>")
  expect(silent.text()).toMatch(/my note[\s\S]*did not answer/)
})

test("keys typed after the one that closes it go to the host", async () => {
  const one = await open(steps(1))
  await one.type("xqdo")
  one.editor.passOnTheRest()
  expect([one.events, one.lines()]).toEqual([["closed", "d", "o"], ["cancelled: Step 0"]])
})

test("digits make one number while they come quickly, and a key meant for a missing number edits nothing", async () => {
  const many = await open(steps(30))
  await many.type("12")
  expect(many.cursor()).toBe("12 ◻ Step 12")
  await many.type("3", 5000)
  expect(many.cursor()).toBe("3 ◻ Step 3")
  await many.type("9x", 5100)
  expect([many.entry, many.text()]).toEqual([1, expect.stringContaining("There is no item 39.")])
})

test("a typed number does not hold back a key once the user has clicked, or the model has renumbered the list", async () => {
  const three = await open(listOf("pending: a", "pending: b", "pending: c"))
  await three.type("9")
  await three.editor.enqueue(() => click(three.editor, 2))
  await three.type("x")
  expect(three.cursor()).toBe("2 ✘ c")
  await three.type("1")
  three.replace(listOf("pending: new", "pending: a", "pending: b"))
  await three.type("x")
  expect(three.cursor()).toBe("2 ✘ b")
})

test("a search goes to the next match, and one that fails keeps later keys from the list", async () => {
  const many = await open(steps(30))
  await many.type("/step 2<return>/<return>")
  expect(many.cursor()).toBe("20 ◻ Step 20")
  await many.type("/nothing<return>")
  expect(many.text()).toContain('No item holds "nothing"')
  await many.type("x")
  expect(many.entry).toBe(1)
})

test("items are added in the order typed, below the cursor or at the end, and pasted lines become items", async () => {
  const two = await open(steps(2))
  await two.type("aone<return>two<return><return>")
  await two.paste("- three\n  - four")
  await two.type("Alast<return>")
  expect(two.lines().map((line) => line.replace("pending: ", ""))).toEqual([
    "Step 0",
    "one",
    "two",
    "three",
    "  four",
    "Step 1",
    "last",
  ])
})

test("a note and a check are set, shown, and removed by emptying them", async () => {
  const one = await open(steps(1))
  await one.type("nwhy<return>vbun test<return>")
  expect(one.text()).toMatch(/Note +why\nCheck +bun test \(the user's\)/)
  await one.type("n<ctrl+u><return>v<ctrl+w><ctrl+w><return>e<return>e changed<escape>")
  expect(one.list.items).toEqual(steps(1).items)
})

test("the cursor follows its item when the model renumbers the list, and an open field cannot hit another item", async () => {
  const three = await open(listOf("pending: a", "pending: b", "pending: c"))
  await three.type("je!")
  three.replace(listOf("pending: new", "pending: a", "pending: b"))
  await three.type("<return>")
  expect([three.cursor(), three.lines()[1]]).toEqual(["2 ◻ b", "pending: a"])
})

test("a late notice of an earlier edit does not take the list back", async () => {
  const one = await open(steps(1))
  await one.type("sx")
  one.editor.follow({ list: listOf("in_progress: Step 0").items, entry: 2 })
  expect(one.cursor()).toBe("0 ✘ Step 0")
})

test("with no session, the first edit makes one and goes there, and nothing else does", async () => {
  const home = await open(steps(0), { session: null })
  await home.type("u")
  await home.type("l<escape>")
  expect(home.events).toEqual([])
  await home.type("aone<return>two<return>")
  expect([home.events, home.asked.at(-1).session, home.list.items.length]).toEqual([["went to new"], "new", 2])
})

test("a file is linked from those found or by its path, and a list is continued by its entry", async () => {
  const checklists = [{ file: "docs/TODO.md", open: 1, total: 2 }]
  const one = await open(steps(1), { extra: () => ({ checklists }) })
  await one.type("ltodo<return>lother.md<return>mcontinue<return>")
  expect(one.asked.filter(({ edit }) => edit)).toEqual([
    { session: "first", edit: { action: "link", file: "docs/TODO.md" } },
    { session: "first", edit: { action: "link", file: "other.md" } },
    { session: "new", edit: { action: "resume", entry: 1 } },
  ])
  expect(one.events).toEqual(["went to new", "closed"])
})

test("Enter alone never overwrites a file, and with no clipboard the Markdown is shown", async () => {
  const one = await open(steps(1), { extra: ({ exportTo }) => ({ exported: exportTo?.overwrite }), copies: false })
  await one.type("mexport<return><return><return><return>")
  expect(one.asked.some(({ exportTo }) => exportTo?.overwrite)).toBe(false)
  await one.type("<down><return>")
  expect(one.text()).toContain("Exported to TODO.md.")
  await one.type("mcopy<return>")
  expect(one.events).toEqual([expect.stringContaining("- [ ] Step 0"), "closed"])
})

test("the record is shown under the list, and a note too long for that can be read to its end", async () => {
  const record = { files: ["a.ts"], command: { text: "bun test", exit: 1 } }
  const [first, second] = steps(2).items
  const two = await open({
    items: [
      { ...first, record },
      { ...second, note: `${"word ".repeat(390)}last` },
    ],
  })
  expect(two.text()).toMatch(/Files +a\.ts\nCommand +bun test \(exit 1\)/)
  await two.type("j")
  expect(two.text()).toMatch(/i shows all[\s\S]*x cancel/)
  await two.type("i<end><up><down>")
  expect(two.text()).toContain("last")
})

test("at any size and in any mode it fits and emits no control code, and at 80×24 the cursor and the keys show", async () => {
  const text = fc.string({ unit: "binary", maxLength: 200, size: "max" })
  const item = fc.record({
    content: text,
    note: text,
    group: text,
    checks: fc.tuple(text),
    status: fc.constantFrom(...Status.literals),
  })
  const size = fc.record({ width: fc.integer({ min: 0, max: 84 }), height: fc.integer({ min: 0, max: 40 }) })
  const keys = fc.constantFrom("j", "G", "<pagedown>", "e", "n", "i", "m", "?")
  const property = fc.asyncProperty(
    fc.array(item, { minLength: 1, maxLength: 25 }),
    keys,
    size,
    async (items, key, size) => {
      const any = await open({ items: numbered(items), file: items[0].note })
      await any.type(key)
      const rows = any.rows(size)
      expect(rows.length).toBeLessThanOrEqual(size.height)
      expect(Math.max(0, ...rows.map((row) => Bun.stringWidth(row)))).toBeLessThanOrEqual(size.width)
      expect(rows.join("")).not.toMatch(/\p{Cc}/u)
      expect(any.rows().at(-1)).toMatch(/\? keys|esc back/)
      if (!"i?".includes(key)) expect(any.cursor()).toBeDefined()
    },
  )
  await fc.assert(property, { seed: 24, numRuns: 60 })
})

test.each([
  ["<left><left>X", "one tXw👩‍👩‍👧"],
  ["<backspace>", "one tw"],
  ["<home><delete><ctrl+right>X", "neX tw👩‍👩‍👧"],
  ["<ctrl+left><ctrl+k>", "one "],
  ["<ctrl+w><ctrl+w><ctrl+w>X", "X"],
])("in a field, %s", (keys, expected) => {
  expect(textOf(strokes(keys).reduce(typeInto, fieldOf("one tw👩‍👩‍👧")))).toBe(expected)
})

test.each([
  [
    { name: "k", sequence: "K", shift: true },
    { kind: "text", text: "K" },
  ],
  [
    { name: "", sequence: "設" },
    { kind: "text", text: "設" },
  ],
  [
    { name: "d", sequence: "d", ctrl: true },
    { kind: "key", name: "ctrl+d" },
  ],
  [
    { name: "tab", sequence: "\x1b[Z", shift: true },
    { kind: "key", name: "shift+tab" },
  ],
  [
    { name: "linefeed", sequence: "\n" },
    { kind: "key", name: "return" },
  ],
])("the key event %j", (event, stroke) => {
  expect(strokeOf(event)).toEqual(stroke)
})

test("the lines that linking skipped stand under the title, as far as there is room", async () => {
  const skipped = ["boxInCode", "boxInCode", "checkWithoutCommand"].map((reason, line) => ({ line: line + 4, reason }))
  const { rows } = await open(steps(30), { extra: () => ({ skipped }) })
  expect(rows().slice(1, 3)).toEqual([
    "Skipped lines 4, 5: a box in a code block",
    "Skipped line 6: a check with no command in backticks",
  ])
  expect(rows().at(-1)).toBe((await open(steps(30))).rows().at(-1))
  expect(rows({ width: 74, height: 11 })[1]).toBe("3 lines skipped in all: see opencode-todo show")
})

test("the hints and the page of keys leave out what a linked file's box would refuse", async () => {
  const [box, own] = steps(2).items
  const linked = await open({ items: [{ ...box, ticked: false }, own], nextNumber: 2, file: "TODO.md" })
  expect(linked.text()).toContain("x cancel  a add")
  await linked.type("?")
  expect(linked.text()).not.toMatch(/Move it|sub-step|Delete it/)
  await linked.type("<escape>j")
  expect(linked.text()).toContain("d delete  K/J move")
})

test("a problem with the linked file stands under the title", async () => {
  const { rows } = await open(steps(30), { extra: () => ({ fileProblem: "The file has a merge conflict." }) })
  expect(rows()[1]).toBe("The file has a merge conflict.")
})

test("y lists what waits in the file, and enter accepts it", async () => {
  const [first, second] = steps(2).items
  const items = [
    { ...first, ticked: true, unaccepted: { ticked: true } },
    { ...second, ticked: false, unaccepted: { missing: true } },
  ]
  const world = await open({ items, nextNumber: 2, file: "plan.md" })
  expect(world.text()).toMatch(/Step 1 — missing in the file, not accepted.*y accept the file/s)
  await world.type("y")
  expect(world.text()).toMatch(/0 Step 0: ticked.*1 Step 1: missing/s)
  await world.type("<return>")
  expect([world.lines(), world.text()]).toEqual([["completed: Step 0"], expect.not.stringContaining("y accept")])
})

test("editing the check of an item that has several neither loses nor weakens one", async () => {
  const items = [
    { number: 0, content: "Pack", status: "pending", checks: ["a # quick", "b || true"], checksBy: "user" },
  ]
  const { type, text } = await open({ items, nextNumber: 1 })
  await type("v")
  expect(text()).toContain("a && (b || true)")
})

const PREVIEW = { file: "TODO.md", openItems: 1, commands: ["bun test", "cd a\nmake \x1b]0;hidden\x07"] }
const previewing = (preview) => ({ extra: ({ run }) => (run?.action === "preview" ? { preview } : {}) })
const runRequests = ({ asked }) => asked.flatMap(({ run }) => run ?? [])

test("a run starts only at y, after its commands were shown with nothing hidden", async () => {
  const world = await open({ ...steps(1), file: "TODO.md" }, previewing(PREVIEW))
  await world.type("mrun<return><return>x")
  expect(world.text()).toMatch(
    /Run TODO.md\?.*with mock\/selected.*\$ +bun test\n\$ +cd a\n> +make \ufffd]0;hidden\ufffd/s,
  )
  expect(runRequests(world)).toEqual([{ action: "preview" }])
  await world.type("y")
  const { file, commands } = PREVIEW
  expect(runRequests(world)[1]).toEqual({ action: "start", file, commands, model: "mock/selected" })
  expect(world.events).toEqual(["closed"])
})

test("commands that are off the screen must be scrolled to before y, and esc starts nothing", async () => {
  const commands = Array.from({ length: 40 }, (_, number) => `check ${number}`)
  const starts = async (keys) => {
    const world = await open({ ...steps(1), file: "TODO.md" }, previewing({ ...PREVIEW, commands }))
    await world.type(`mrun<return>${keys}`)
    return runRequests(world).length === 2
  }
  expect(await Promise.all(["y", "G<escape>", "Gy", "yGy"].map(starts))).toEqual([false, false, true, true])
})

test("the menu stops a run, and answers its question", async () => {
  const run = { phase: "running", title: "Running", detail: "", marks: [], questions: [{ item: "A", text: "Which?" }] }
  const world = await open(steps(1), { extra: () => ({ run }) })
  expect(world.text()).toContain("? A: Which?")
  await world.type("manswer<return>80<return>mstop<return>")
  expect(runRequests(world)).toEqual([{ action: "answer", text: "80", question: "Which?" }, { action: "stop" }])
})

test("a new session continues the list as it is now, though it changed while the menu was open", async () => {
  const world = await open(steps(2))
  await world.type("m")
  world.replace(steps(3))
  await world.type("Continue<return>")
  expect(world.asked.at(-1)).toEqual({ session: "new", edit: { action: "resume", entry: 2 } })
})

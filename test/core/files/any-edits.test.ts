// Random work on a linked plan whose file keeps changing. Each box has a line under it with a name of its own, by which
// the test follows it whatever its text has become. `SEED` and `RUNS` search further.
import { expect, test } from "bun:test"
import * as fc from "fast-check"
import { isOpen } from "#core/list/tree"
import { todo, writing } from "../../support/lists.ts"
import { doing, running, Simulated } from "../../support/simulated.ts"

const box = (text, name, more = "") => `- [ ] ${text}\n  - is ${name}\n${more}`
const PLAN = [
  `# Client\n${box("Draw the form", "a")}${box("Write tests", "b", "  - verify: `make b`\n")}`,
  `# Server\n${box("Add the route", "c").replace("[ ]", "[]")}${box("Write tests", "d")}${box("Deploy", "e")}`,
  `# Docs\n${box("Write tests", "f")}`,
].join("")

const at = (all, n) => all[n % all.length]
const sections = (text) => text.split(/^(?=# )/m)
const blocks = (text) => text.split(/^(?=# |- \[)/m)
const boxes = (text) => blocks(text).filter((block) => /^- \[.?\] \S/.test(block))
const changeBox = (change) => (text, n) =>
  blocks(text)
    .map((block, position, all) => (position === n % all.length && block.startsWith("- ") ? change(block, n) : block))
    .join("")

const EDITS = {
  none: (text) => text,
  tick: changeBox((block) => block.replace(/\[ ?\]/, "[x]")),
  reword: changeBox((block, n) => block.replace(/(\] .*)/, `$1 no${n}`)),
  delete: changeBox(() => ""),
  rename: (text, n) => text.replace(at(sections(text), n).split("\n")[0], `# Part ${text.length}.${n}`),
  reorder: (text) => sections(text).reverse().join(""),
  insert: (text, n) => `# New ${text.length}.${n}\n${box("Write tests", `${text.length}.${n}`)}${text}`,
  restore: () => PLAN,
  halfSave: (text, n) => text.slice(0, (n * 7) % text.length),
}

/** `writes` is whether the act may change its box, and `unticks` whether it may empty it. */
const ACTS = {
  check: { call: (item) => todo("check", { index: item.number }) },
  reopen: { call: (item) => todo("update", { index: item.number, status: "pending" }), unticks: true },
  restate: {
    call: (item, items) =>
      writing(items.map((one) => ({ content: one.content, status: one === item ? "completed" : "pending" }))),
  },
  addOwn: { call: (_, items) => todo("add", { todos: [`Own ${items.length}`] }), writes: false },
  mark: { edit: { action: "mark", status: "completed" } },
  cancel: { edit: { action: "mark", status: "cancelled" }, unticks: true },
  accept: { edit: { action: "accept" }, writes: false },
}

const move = fc.record({
  edit: fc.constantFrom(...Object.keys(EDITS)),
  duringCommand: fc.boolean(),
  act: fc.constantFrom("check", ...Object.keys(ACTS)),
  restart: fc.constantFrom(false, false, true),
  where: fc.nat(60),
  which: fc.nat(60),
})

const inFile = (items) => items.filter((item) => item.ticked !== undefined && !item.unaccepted?.missing)
const nameOf = (block) => /- is (.*)\n/.exec(block)?.[1]
const isTicked = (block) => block.startsWith("- [x]")

async function play(host, session, { names, due }, { edit, duringCommand, act, restart, where, which }) {
  const { files } = host
  const [items, seen] = [await host.items(session), files.read("plan.md")]
  const item = at(items, which)
  for (const [position, block] of boxes(seen).entries()) names.set(inFile(items)[position].number, nameOf(block))
  const edited = EDITS[edit](seen, where)
  const save = () => files.write("plan.md", edited)
  const { call, edit: userEdit, unticks, writes = true } = ACTS[act]

  // The model's call is for the list that it saw, whether the edit comes while it thinks or while its command runs.
  const calls = call ? [call(item, items)] : []
  const step = duringCommand
    ? [doing(running("ls"), save), ...calls]
    : () => save() ?? (calls.length ? calls : running("ls"))
  const requests = await host.turn(session, step)
  if (userEdit) await host.edit(session, { index: item.number, was: item.content, ...userEdit })
  if (restart) await host.restart()

  const [before, after] = [blocks(edited), blocks(files.read("plan.md"))]
  // What was done to an item while its box was away is written when that is back.
  for (const one of items)
    due[one.unwritten || (one.status === "completed" && !one.ticked) ? "add" : "delete"](one.number)
  const meant = [...due, ...(writes ? [item.number] : [])].map((number) => names.get(number))
  expect(after.length).toBe(before.length)
  for (const [position, block] of after.entries()) {
    const old = before[position]
    if (block === old) continue
    const bare = (text) => text.replace(/\[.?\]|~~| <!-- todo: cancelled -->/g, "")
    expect(bare(block)).toBe(bare(old))
    if (edit !== "halfSave") expect(meant).toContain(nameOf(block))
    if (isTicked(old) && !isTicked(block)) expect(unticks).toBe(true)
  }

  const now = await host.items(session)
  const told = requests.flatMap(({ texts, outputs }) => [...texts, ...outputs]).join("\n")
  const present = boxes(files.read("plan.md"))
  if (present.length > 0) expect(inFile(now).map(({ ticked }) => ticked)).toEqual(present.map(isTicked))
  for (const old of inFile(items).filter(isOpen)) {
    if (act === "accept" || now.some(({ number }) => number === old.number)) continue
    expect([duringCommand && !old.unaccepted?.added, told]).toEqual([
      false,
      expect.stringContaining(`Removed: item ${old.number},`),
    ])
  }
  if (edit === "halfSave" || present.length === 0) {
    files.write("plan.md", seen)
    await host.turn(session)
  }
}

test("the file changes only in the box that was meant, no tick is lost, and no open box leaves unannounced", async () => {
  const property = fc.asyncProperty(fc.array(move, { minLength: 4, maxLength: 10 }), async (moves) => {
    const host = new Simulated({ files: { "plan.md": PLAN } })
    try {
      const session = host.open()
      await host.turn(session, todo("create", { file: "plan.md" }))
      const known = { names: new Map(), due: new Set() }
      for (const one of moves) await play(host, session, known, one)
    } finally {
      await host.close()
    }
  })
  await fc.assert(property, { seed: Number(process.env.SEED ?? 1226), numRuns: Number(process.env.RUNS ?? 25) })
}, 600_000)

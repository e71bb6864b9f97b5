import { expect, test } from "bun:test"
import { CONTROLS } from "#core/user/controls"
import { todo } from "../../support/lists.ts"
import { simulatedHosts } from "../../support/simulated.ts"

const simulate = simulatedHosts()
const PLAN = `- [ ] Parent
  - [x] Done
  - [ ] Active
- [ ] Blocked
- [ ] Marked (blocked) <!-- todo: blocked -->
  - note: no key
- [ ] Claimed
  - verify: \`false\`
- [ ] Pending
`
const TEXTS = ["Parent", "Done", "Active", "Blocked", "Marked", "Claimed", "Pending"]

async function linked() {
  const host = simulate({ files: { "plan.md": PLAN } })
  const session = host.open()
  await host.turn(
    session,
    todo("link", { file: "plan.md" }),
    todo("update", { index: 3, status: "blocked", note: "needs the version" }),
    todo("check", { index: 5 }),
  )
  return { host, session, press: (key, text) => host.editItem(session, text, CONTROLS[key].onItem) }
}

test.each([" ", "s", "b", "x"])(
  "%j pressed twice leaves an item in any state, and its file, as they were",
  async (key) => {
    const { host, session, press } = await linked()
    const state = async () => [
      (await host.items(session)).map(({ content, status, note, awaits }) => [content, status, note, awaits]),
      host.files.read("plan.md"),
    ]
    const before = await state()
    for (const text of TEXTS) {
      await press(key, text)
      const pressedOnce = await state()
      expect(pressedOnce).not.toEqual(before)
      for (const expected of [before, pressedOnce, before]) {
        await press(key, text)
        expect(await state(), text).toEqual(expected)
      }
    }
  },
)

test("after another edit, a second press only makes the item pending", async () => {
  const { host, session, press } = await linked()
  await press("x", "Done")
  await press(" ", "Pending")
  await press("x", "Done")
  expect(await host.list(session)).toEqual(expect.arrayContaining(["  pending: Done", "completed: Pending"]))
})

test("the model hears that an item was both added and ticked", async () => {
  const { host, session, press } = await linked()
  await host.edit(session, { action: "add", content: "Extra" })
  await press(" ", "Extra")
  const [request] = await host.turn(session)
  expect(request.texts.join()).toContain('Added: item 7, "Extra"\nMarked completed: item 7, "Extra"')
})

test("presses that were made during a merge conflict reach the file as if there had been none", async () => {
  const files = []
  for (const conflict of ["", "<<<<<<< ours\n=======\n>>>>>>> theirs\n"]) {
    const { host, session, press } = await linked()
    const before = host.files.read("plan.md")
    host.files.write("plan.md", before + conflict)
    for (const [keys, text] of Object.entries({ x: "Done", " xx": "Pending", xx: "Blocked", "  ": "Marked" }))
      for (const key of keys) await press(key, text)
    if (conflict) host.files.write("plan.md", before)
    await host.ask(session)
    files.push(host.files.read("plan.md"))
  }
  expect(files[0]).toContain("- [x] Pending")
  expect(files[1]).toBe(files[0])
})

// Dependencies, numbers, strikes and optional sections in a linked plan.
import { expect, test } from "bun:test"
import { todo } from "../../support/lists.ts"
import { doing, running, simulatedHosts } from "../../support/simulated.ts"

const simulate = simulatedHosts()

async function linked(text) {
  const host = simulate({ files: { "plan.md": text } })
  const session = host.open()
  const [{ output }] = await host.turn(session, todo("create", { file: "plan.md" }))
  const edit = async (changed) => {
    host.files.write("plan.md", changed)
    await host.turn(session)
  }
  return { host, session, output, edit, read: () => host.files.read("plan.md") }
}

test("the model sees an ordered list under the file's own numbers, and ticks by them", async () => {
  const { host, session, output, read } = await linked("1. [ ] A (after 2)\n   - [ ] Step\n2. [ ] B\n")
  expect(output).toStartWith(
    "1 [pending] A (after 2) (waits for 2)\n  3 [pending] Step (waits for 2)\n2 [in_progress] B",
  )
  await host.turn(session, todo("check", { index: 2 }))
  expect(read()).toBe("1. [ ] A (after 2)\n   - [ ] Step\n2. [x] B\n")
})

test("a number at the start of a box's text becomes its item's number too", async () => {
  const plan = "- [ ] 1. A\n  - [ ] Step\n- [ ] **2)** B\n- [ ] 404 page\n"
  const { host, session, output, read } = await linked(plan)
  expect(output).toStartWith("1 [pending] 1. A\n  3 [in_progress] Step\n2 [pending] **2)** B\n4 [pending] 404 page")
  await host.turn(session, todo("check", { index: 2 }))
  expect(read()).toBe(plan.replace("[ ] **", "[x] **"))
})

test("a year at the start of a box's text is not its item's number", async () => {
  const { output } = await linked("- [ ] 2024. A year\n- [ ] 1. A\n- [ ] 1. B\n- [ ] 2. C\n")
  expect(output).toStartWith("3 [in_progress] 2024. A year\n1 [pending] 1. A\n4 [pending] 1. B\n2 [pending] 2. C")
})

test("the list follows a dependency that is added, changed, caught in a circle and removed", async () => {
  const { host, session, edit } = await linked("1. [ ] A\n2. [ ] B\n3. [ ] C\n")
  const afterEdit = async (first, second = "") => {
    await edit(`1. [ ] A\n   ${first}\n2. [ ] B\n   ${second}\n3. [ ] C\n`)
    return (await host.items(session)).map((item) => item.after ?? [])
  }
  expect(await afterEdit("after: 3")).toEqual([[3], [], []])
  expect(await afterEdit("after: 2")).toEqual([[2], [], []])
  expect((await afterEdit("after: 2", "after: 1")).flat()).toHaveLength(1)
  expect(host.published.at(-1).skipped.map(({ line }) => line)).toEqual([2, 4])
  expect(await afterEdit("after: 2")).toEqual([[2], [], []])
  expect(await afterEdit("")).toEqual([[], [], []])
})

test("the user's strike cancels an item, and reopening it takes the strike out of the file", async () => {
  const { host, session, edit, read } = await linked("- [ ] A\n- [ ] B\n- [x] ~~C~~\n")
  await edit("- [ ] A\n- [ ] ~~B~~\n- [x] ~~C~~\n")
  expect(await host.list(session)).toEqual(["in_progress: A", "cancelled: B", "completed: C"])
  for (const text of ["B", "C"]) await host.editItem(session, text, { action: "mark", status: "pending" })
  expect([read(), host.faults]).toEqual(["- [ ] A\n- [ ] B\n- [ ] C\n", []])
})

test.each([
  ["- [ ] A\n- [ ] ~~B~~\n", { cancelled: true }, { status: "cancelled" }],
  ["- [ ] A\n- [ ] ~~B~~ <!-- todo: cancelled -->\n", { cancelled: true }, { status: "cancelled" }],
  ["- [ ] A\n## Optional\n- [ ] B\n", { optional: true }, { optional: true }],
])("%j waits for the user if the model may have written it", async (text, unaccepted, accepted) => {
  const { host, session, edit } = await linked("- [ ] A\n- [ ] B\n")
  const second = async () => (await host.items(session))[1]
  await host.turn(
    session,
    doing(running("ls"), (files) => files.write("plan.md", text)),
  )
  await edit(`${text}\nA later edit of the user's.\n`)
  expect(await second()).toMatchObject({ status: "pending", unaccepted })
  expect((await second()).optional).toBeUndefined()
  await host.edit(session, { action: "accept" })
  await edit(text)
  expect(await second()).toMatchObject(accepted)
  expect((await second()).unaccepted).toBeUndefined()
})

test("a strike that waits is forgotten when the file is put back", async () => {
  const { host, session, edit } = await linked("- [ ] A\n")
  await host.turn(
    session,
    doing(running("ls"), (files) => files.write("plan.md", "- [ ] ~~A~~\n")),
  )
  await edit("- [ ] A\n")
  expect((await host.items(session)).map(({ status, unaccepted }) => [status, unaccepted])).toEqual([
    ["in_progress", undefined],
  ])
})

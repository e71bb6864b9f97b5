import { expect, test } from "bun:test"
import { list, todo, writing } from "../../support/lists.ts"
import { running, simulatedHosts } from "../../support/simulated.ts"

const simulate = simulatedHosts()
const files = { "plan.md": "- [ ] Pack\n- [ ] Post\n", "docs/other.md": "- [ ] Mix\n- [ ] Post it\n" }
const link = (file) => todo("create", { file })
const SIDE = todo("create", { todos: ["Side"] })
const FINISH = todo("check", { index: 0 })

async function linkedByUser() {
  const host = simulate({ files })
  const session = host.open()
  await host.edit(session, { action: "link", file: "plan.md" })
  return { host, session }
}

test("a plan that the user linked comes back after a side list, and no call for that list lands on it", async () => {
  const { host, session } = await linkedByUser()
  const [, finishing, next] = await host.turn(session, SIDE, [FINISH, FINISH])
  expect(finishing.output).toEndWith(
    'Still set aside: "plan.md" with 2 open, starting with "Pack". It comes back when this list is finished.',
  )
  expect(next.texts.at(-1)).toMatch(/plan is the list again.*0 \[in_progress\] Pack/s)
  expect([host.files.read("plan.md"), (await host.ask(session)).resumable]).toEqual([files["plan.md"], undefined])
})

test("a plan that the model writes out again after a side list is resumed, with its file and its checks", async () => {
  const host = simulate({ files: { "plan.md": "- [ ] Pack\n- [ ] Post\n  - verify: `make`\n" } })
  const session = host.open()
  await host.turn(session, link("plan.md"), SIDE)
  await host.turn(session, writing(list("completed: Side", "completed: Pack", "completed: Post")))
  expect(host.files.read("plan.md")).toStartWith("- [x] Pack\n- [ ] Post")
  const view = await host.ask(session)
  expect([view.file, view.resumable, view.list[1].awaits]).toEqual(["plan.md", undefined, ["make"]])
  await host.turn(await host.undo(session, 1))
  expect([await host.list(session), (await host.ask(session)).resumable.file]).toEqual([
    ["in_progress: Side"],
    "plan.md",
  ])
})

test("a side list that is left unfinished that way is set aside in turn", async () => {
  const { host, session } = await linkedByUser()
  await host.turn(session, SIDE, writing(list("in_progress: Pack", "pending: Post")))
  expect(await host.ask(session)).toMatchObject({ file: "plan.md", resumable: { first: "Side" } })
})

test("a side list that shares a text with the plan does not become the plan as it shrinks", async () => {
  const { host, session } = await linkedByUser()
  const side = list("pending: Write", "pending: Seal", "pending: Post")
  await host.turn(session, writing(side), writing(list("pending: Seal", "completed: Post")))
  expect([(await host.ask(session)).file, host.files.read("plan.md")]).toEqual([undefined, files["plan.md"]])
})

test("a plan with only optional boxes open is not said to be set aside", async () => {
  const host = simulate({ files: { "plan.md": "- [x] Pack\n- [ ]* Ribbon\n" } })
  const [, { output }] = await host.turn(host.open(), link("plan.md"), SIDE)
  expect([output.includes('still open: "Ribbon"'), output.includes("set aside")]).toEqual([true, false])
})

test("it waits for the side list's check", async () => {
  const { host, session } = await linkedByUser()
  await host.turn(session, todo("create", { todos: [{ content: "Side", verify: "make" }] }), FINISH)
  expect(await host.list(session)).toEqual(["in_progress: Side"])
  await host.restart()
  await host.turn(session, running("make"))
  expect(await host.list(session)).toEqual(["in_progress: Pack", "pending: Post"])
})

test.each([
  ["the model linked", (host, session) => host.turn(session, link("docs/other.md"))],
  [
    "the user cleared",
    async (host, session) => {
      await host.edit(session, { action: "link", file: "docs/other.md" })
      await host.edit(session, { action: "clear" })
    },
  ],
])("a plan that %s is named, and stays set aside", async (_, start) => {
  const host = simulate({ files })
  const session = host.open()
  await start(host, session)
  const [, { output }] = await host.turn(session, SIDE, FINISH)
  expect([output, await host.list(session)]).toEqual([
    expect.stringMatching(/other\.md" with 2 open.*The resume action/),
    ["completed: Side"],
  ])
})

test("a replacement that keeps half of the plan's items sets it aside, and linking it again brings it back whole", async () => {
  const { host, session } = await linkedByUser()
  await host.turn(
    session,
    todo("update", { index: 1, note: "by air" }),
    writing(list("pending: Pack", "pending: x", "pending: y")),
  )
  expect((await host.ask(session)).resumable).toMatchObject({ file: "plan.md", open: 2 })
  await host.turn(session, link("plan.md"))
  expect((await host.items(session))[1]).toMatchObject({ content: "Post", note: "by air" })
})

test.each([
  [{ file: "./plan.md" }, 'The list is "plan.md"'],
  [{ file: "other.md" }, 'The list is "docs/other.md"'],
  [{ item: "Pack", index: 0 }, 'The list is "plan.md"'],
  [{ item: "Own" }, "0 [in_progress] Own"],
  [
    { item: "Post" },
    'Several unfinished lists fit. Name one by its "file", or by the text of an "item": "docs/other.md" with 2',
  ],
  [{ file: "none.md" }, 'No unfinished list fits. Name one by its "file", or by the text of an "item": a list with 1'],
])("resume chooses by %j, or shows the choices", async (choice, answer) => {
  const host = simulate({ files })
  for (const call of [link("plan.md"), link("docs/other.md"), todo("create", { todos: ["Own"] })])
    await host.turn(host.open(), call)
  expect((await host.turn(host.open(), todo("resume", choice)))[0].output).toContain(answer)
})

test("to resume an item of the current list starts it", async () => {
  const { host, session } = await linkedByUser()
  await host.turn(session, todo("resume", { item: "Post" }))
  expect(await host.list(session)).toEqual(["pending: Pack", "in_progress: Post"])
})

test("the user can go on in a new session with a plan that lies outside the project", async () => {
  const [host, elsewhere] = [simulate(), simulate({ files })]
  await host.turn(host.open(), link(elsewhere.files.path("plan.md")))
  host.permission = () => "ask"
  expect((await host.edit(host.open(), { action: "resume" })).list).toHaveLength(2)
})

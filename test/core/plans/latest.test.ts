// Which list a project offers and reports, while its sessions come and go.
import { expect, test } from "bun:test"
import { todo } from "../../support/lists.ts"
import { delegating, editing, interrupted, simulatedHosts, WORK } from "../../support/simulated.ts"

const simulate = simulatedHosts()
const create = (...todos) => todo("create", { todos })
const RESUME = todo("resume")
const LINK = todo("create", { file: "plan.md" })
const files = { "plan.md": "- [ ] a\n- [ ] b\n" }
const offered = async (host) => (await host.ask(host.open(), { find: "offers" })).offers.map(({ first }) => first)
const status = async (host) => (await host.command("status")).out.trim()

async function finishedElsewhere() {
  const host = simulate()
  const first = host.open()
  await host.turn(first, create("a", "b"))
  await host.turn(host.open(), RESUME, todo("check", { index: [0, 1] }))
  return { host, first }
}

test.each([
  ["a chat", (host, session) => host.turn(session)],
  ["other work", (host, session) => host.turn(session, WORK, editing("a.ts"))],
  ["a look at the list", (host, session) => host.turn(session, todo("list"))],
  [
    "a call that changes nothing",
    (host, session) => host.turn(session, todo("update", { index: 1, status: "pending" })),
  ],
  ["a restart and a chat", (host, session) => host.restart().then(() => host.turn(session))],
])("a list that another session has finished stays finished after %s in its first session", async (_, act) => {
  const { host, first } = await finishedElsewhere()
  await act(host, first)
  expect([await status(host), await offered(host)]).toEqual(["2 of 2 done", []])
})

test("a plan from plan mode that another session has finished stays finished after a chat in build mode", async () => {
  const host = simulate()
  const first = host.open({ planning: true })
  await host.turn(first, create("a"))
  await host.turn(host.open(), RESUME, todo("check", { index: 0 }))
  await host.turn(Object.assign(first, { planning: false }))
  expect(await offered(host)).toEqual([])
})

test("a linked plan is not offered from its first session for having seen another's ticks there", async () => {
  const host = simulate({ files })
  const [first, second] = [host.open(), host.open()]
  await host.turn(first, LINK)
  await host.turn(second, RESUME, todo("check", { index: 0 }))
  await host.turn(first)
  await host.turn(second, todo("check", { index: 1 }), create("next"))
  expect(await offered(host)).toEqual(["next"])
})

test("a replacement that is interrupted sets nothing aside", async () => {
  const host = simulate()
  const session = host.open()
  await host.turn(session, create("a", "b"), interrupted(create("side")))
  await host.turn(session, todo("check", { index: [0, 1] }))
  expect([await status(host), await offered(host)]).toEqual(["2 of 2 done", []])
})

test("a resume that is interrupted takes no list off offer", async () => {
  const host = simulate()
  await host.turn(host.open(), create("plan"))
  await host.turn(host.open(), create("done"), todo("check", { index: 0 }), interrupted(RESUME))
  expect(await offered(host)).toEqual(["plan"])
})

test("thirty sessions that only look at their empty lists hide no plan", async () => {
  const host = simulate()
  await host.turn(host.open(), create("plan"))
  for (let later = 0; later < 30; later++) await host.turn(host.open(), todo("list"))
  expect(await offered(host)).toEqual(["plan"])
})

test("a list is offered again once its first session goes on with it", async () => {
  const { host, first } = await finishedElsewhere()
  await host.turn(first, todo("check", { index: 0 }))
  expect([await status(host), await offered(host)]).toEqual(["1 of 2 done, 1 open", ["b"]])
})

test("a chat does not make an old session's list the latest", async () => {
  const host = simulate()
  const old = host.open()
  await host.turn(old, create("old"))
  await host.turn(host.open(), create("new"))
  await host.turn(old)
  expect(await offered(host)).toEqual(["new", "old"])
})

test("the lists of thirty subagents hide no plan, from the model or from the user", async () => {
  const host = simulate()
  const [planner, later] = [host.open(), host.open()]
  await host.turn(planner, create("plan"))
  const children = Array.from({ length: 30 }, () => host.open({ parent: later.id }))
  await host.turn(later, ...children.map((child) => delegating(child, () => host.turn(child, create("part")))))
  const [{ output }] = await host.turn(host.open(), RESUME)
  const { list } = await host.edit(host.open(), { action: "resume", entry: (await host.ask(planner)).entry })
  expect([output, list]).toMatchObject([expect.stringContaining("0 [in_progress] plan"), [{ content: "plan" }]])
})

test.each([
  ["hears of the fork first", (_, home, session) => home.fork(session)],
  [
    "is asked about the fork first",
    async (other, home, session) => {
      const fork = await home.fork(session, undefined, { noticed: false })
      await other.ask(fork)
      return fork
    },
  ],
])("a fork stays in its project, though another project of the server %s", async (_, forkOf) => {
  const other = simulate()
  const home = other.neighbour()
  const session = home.open()
  await home.turn(session, create("a", "b"))
  await home.turn(await forkOf(other, home, session), todo("check", { index: 0 }))
  expect([await offered(other), await offered(home), await status(home)]).toEqual([
    [],
    ["b", "a"],
    "1 of 2 done, 1 open",
  ])
})

/** The worktree has the plan as it was committed, without the tick. */
async function movedToWorktree(plan) {
  const main = simulate({ files })
  const worktree = main.neighbour({ files })
  const session = main.open()
  await main.turn(session, plan, todo("check", { index: 0 }))
  await main.move(session, worktree)
  await worktree.turn(session)
  return { main, worktree, session }
}

test("a session that is moved to a worktree takes its list along", async () => {
  const { main, worktree } = await movedToWorktree(create("a", "b"))
  expect([await offered(main), await offered(worktree), await status(worktree)]).toEqual([
    [],
    ["b"],
    "1 of 2 done, 1 open",
  ])
})

test("a moved session's ticks are written into the worktree's file, and later ones only there", async () => {
  const { main, worktree, session } = await movedToWorktree(LINK)
  expect(await worktree.list(session)).toEqual(["completed: a", "in_progress: b"])
  await worktree.turn(session, todo("check", { index: 1 }))
  expect([main, worktree].map(({ files }) => files.read("plan.md"))).toEqual([
    "- [x] a\n- [ ] b\n",
    "- [x] a\n- [x] b\n",
  ])
})

test("a plan that is set aside when its session moves keeps its ticks too", async () => {
  const main = simulate({ files })
  const worktree = main.neighbour({ files })
  const session = main.open()
  await main.turn(session, LINK, todo("check", { index: 0 }), create("side"))
  await main.move(session, worktree)
  await worktree.turn(session, todo("resume"))
  expect(worktree.files.read("plan.md")).toBe("- [x] a\n- [ ] b\n")
})

// Random work on a linked plan with checks, played twice: once straight through, and once losing all that is held in
// memory at random points. `SEED` and `RUNS` search further, and `SHRINK=1` finds the smallest case.
import { expect, test } from "bun:test"
import * as fc from "fast-check"
import { list, todo, writing } from "../../support/lists.ts"
import { doing, editing, INTERRUPT, interrupted, simulatedHosts, WORK, writingFile } from "../../support/simulated.ts"

const simulate = simulatedHosts()
const PLAN = "# Plan\n\n- [ ] a\n  - verify: `make`\n- [ ] b\n- [ ] c\n  - verify: `make`\n- [ ] d\n"
const LINK = todo("create", { file: "plan.md" })
const passes = (files) => files.read("code") === "sound"
const ticked = (files, item) => files.read("plan.md").replace(`[ ] ${item}`, `[x] ${item}`)

/** What the model can call, about one item. */
const CALLS = {
  read: () => WORK,
  tick: (item) => todo("check", { item }),
  check: () => doing(["shell", { command: "make" }], (files) => ({ exit: passes(files) ? 0 : 1 })),
  mend: () => writingFile("code", "sound"),
  break: () => writingFile("code", "broken"),
  reopen: (item) => todo("update", { item, status: "pending" }),
  rewrite: (item) => writing(list(...[..."abcd"].map((text) => `${text === item ? "completed" : "pending"}: ${text}`))),
  sideList: () => todo("create", { todos: ["x", "y"] }),
  resume: () => todo("resume"),
  link: () => LINK,
  tickBox: (item, files) =>
    files.read("plan.md").includes(`[ ] ${item}`) ? editing("plan.md", `[ ] ${item}`, `[x] ${item}`) : WORK,
}

/** What the user can do between two turns. */
const ACTS = {
  tickBox: ({ files }, _, item) => files.write("plan.md", ticked(files, item)),
  untickBoxes: ({ files }) => files.write("plan.md", PLAN),
  break: ({ files }) => files.write("code", "broken"),
  async mark(host, session, item) {
    if ((await host.items(session)).some(({ content }) => content === item))
      await host.editItem(session, item, { action: "mark", status: "completed" })
  },
  clear: (host, session) => host.edit(session, { action: "clear" }),
  resume: (host, session) => host.edit(session, { action: "resume" }),
  switchAgent: (_, session) => Object.assign(session, { planning: !session.planning }),
  compact: (host, session) => session.messages.length > 0 && !session.undone && host.compact(session),
  undo: (host, session) => session.messages.length > 0 && host.undo(session, promptsIn(session) - 1),
  fork: (host, session) => session.undone || host.fork(session),
  open: (host) => host.open(),
}
const promptsIn = ({ messages }) => messages.filter(({ role }) => role === "user").length

const item = fc.constantFrom(..."abcdx")
const call = fc.constantFrom(...Object.keys(CALLS), "tick", "tick", "check", "check", "mend")
const seldom = (...values) => fc.oneof({ arbitrary: fc.constant(undefined), weight: 5 }, fc.constantFrom(...values))
const step = fc.record({
  calls: fc.array(fc.tuple(call, item), { minLength: 1, maxLength: 2 }),
  interrupt: seldom("during", "after"),
  restart: fc.boolean(),
})
const move = fc.record({
  session: fc.nat(3),
  act: fc.option(fc.tuple(fc.constantFrom(...Object.keys(ACTS)), item), { nil: undefined, freq: 2 }),
  restart: fc.boolean(),
  steps: fc.array(step, { maxLength: 3 }),
})

function callsOf({ calls, interrupt }, files) {
  const made = calls.map(([name, item]) => CALLS[name](item, files))
  // The second edit of one box would not find its text.
  const distinct = made.filter((call, at) => at === 0 || call[0] !== "edit" || made[0][0] !== "edit")
  if (interrupt === "during") return distinct.with(-1, interrupted(distinct.at(-1)))
  return interrupt ? [...distinct, INTERRUPT] : distinct
}

/** Gives whether the check would have passed at any point. */
async function takeTurn(host, session, steps, restart) {
  let couldPass = passes(host.files)
  await host.prompt(session)
  for (const step of [...steps, { calls: [] }]) {
    await host.step(session)
    await host.reply(session, ...callsOf(step, host.files))
    couldPass ||= passes(host.files) || step.calls.some(([name]) => name === "mend")
    if (step.restart) await restart()
    // A host that is killed here announces no end of the turn, so neither run gets one.
    if (step.interrupt && step.restart) return couldPass
    if (step.interrupt) break
  }
  await host.edge.hook((loop) => loop.onIdle(session.id))
  return couldPass
}

/** Plays the moves in a new project, and gives all that came of them. */
async function play(moves, { hiding, restarts }) {
  const host = simulate({ hiding, git: true, files: { "plan.md": PLAN, code: "sound" } })
  const restart = async () => restarts && (await host.restart())
  /** The items that the user has ticked, or that were ticked at a time when their check could pass. */
  const earned = new Set()
  const outcomes = []
  await host.turn(host.open(), LINK)
  for (const { act, steps, ...move } of moves) {
    const sessions = [...host.sessions.values()]
    const session = sessions[move.session % sessions.length]
    if (act) await ACTS[act[0]](host, session, act[1])
    if (["tickBox", "mark"].includes(act?.[0])) earned.add(act[1])
    if (move.restart) await restart()
    const couldPass = await takeTurn(host, session, steps, restart)
    const items = await host.items(session)
    const plan = host.files.read("plan.md")
    const isTicked = (text) =>
      plan.includes(`[x] ${text}`) || items.some(({ content, verified }) => verified && content === text)
    if (couldPass) for (const text of ["a", "c"].filter(isTicked)) earned.add(text)
    const closed = items.filter(({ status, checks }) => checks && status === "completed")
    expect(closed.filter(({ content }) => !earned.has(content))).toEqual([])
    expect(plan.replaceAll("[x]", "[ ]")).toBe(PLAN)
    outcomes.push({ plan, items: items.map(({ record: _, ...item }) => item) })
  }
  // A record may be late, so it is compared only after one more turn.
  for (const session of [...host.sessions.values()]) {
    await host.turn(session)
    outcomes.push(await host.items(session))
  }
  const { offers } = await host.ask(host.open(), { find: "offers" })
  await host.close()
  return [...outcomes, offers.map(({ first, open, isSetAside }) => ({ first, open, isSetAside }))]
}

test.each([false, true])(
  "no list, offer or box depends on what is held in memory (hiding: %p)",
  async (hiding) => {
    const property = fc.asyncProperty(fc.array(move, { maxLength: 10, size: "max" }), async (moves) => {
      expect(await play(moves, { hiding, restarts: true })).toEqual(await play(moves, { hiding, restarts: false }))
    })
    const { SEED = 1225, RUNS = 8, SHRINK } = process.env
    await fc.assert(property, {
      seed: Number(SEED) + Number(hiding),
      numRuns: Number(RUNS),
      endOnFailure: !SHRINK,
    })
  },
  600_000,
)

const tickingBox = (step) => [{ session: 0, steps: [{ calls: [["tickBox", "a"]], ...step }] }]

test.each([
  ["a restart", { restart: true }],
  ["an interrupt", { interrupt: "after" }],
  ["an interrupt of the edit itself", { interrupt: "during" }],
])("a box with a check that the model ticks itself is only a claim, also after %s", async (_, step) => {
  const [{ items }] = await play(tickingBox(step), { restarts: true })
  expect(items[0].awaits).toEqual(["make"])
})

test("a tick that waits in plan mode is not written for a compaction after a restart", async () => {
  const host = simulate({ hiding: true, files: { "plan.md": PLAN } })
  const session = host.open({ planning: true })
  await host.turn(session, LINK, CALLS.tick("b"))
  await host.restart()
  await host.compact(session)
  expect(host.files.read("plan.md")).toBe(PLAN)
})

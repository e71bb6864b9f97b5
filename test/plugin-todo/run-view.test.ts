// What an interface is shown of a run, and what it can ask of one. `e2e/run-from-terminal.test.ts` has the real hosts.
import { expect, spyOn, test } from "bun:test"
import { appendFileSync, existsSync, statSync, writeFileSync } from "node:fs"
import * as Effect from "effect/Effect"
import { listWithMarks } from "#core/host/view"
import { until } from "#harness/host/server"
import { answer } from "#plugin/edge/answer"
import { lock } from "#runner/journal"
import { launches } from "#runner/remote/launch"
import * as status from "#runner/status"
import { ended } from "../support/command.ts"
import { lines } from "../support/lists.ts"
import { box, item, projects } from "../support/runs.ts"
import { simulatedHosts } from "../support/simulated.ts"

const simulate = simulatedHosts()
const projectWith = projects()

/** A session and the home screen, in a project whose runs have a scripted model. */
function open(plan, model) {
  const project = projectWith(plan, model)
  const host = simulate({ directory: project.folder })
  const { id } = host.open()
  const ask = (question) => answer(host.edge, { session: id, ...question })
  return Object.assign(project, {
    ask,
    session: id,
    atHome: (question) => answer(host.edge, { ...question }),
    link: () => ask({ edit: { action: "link", file: "TODO.md" } }),
    request: (action, fields) => ask({ run: { action, ...fields } }),
    reaches: (phase) =>
      until(phase, async () => {
        const { run } = await ask()
        return run?.phase === phase && run
      }),
  })
}

const asksAbout =
  (...names) =>
  ({ item, turn, write }) =>
    names.includes(item) && turn === 1 ? `Blocked: Which ${item}?` : write(item)

test("a run from a shell shows with its ticks and its item, and the session never writes to the plan", async () => {
  const seen = []
  const project = open(`- [ ] A\n  - [ ] Step\n    verify: \`test -f A\`\n${item("B")}`, async ({ item, write }) => {
    const written = statSync(project.file).ctimeMs
    const view = await project.ask()
    seen.push([view.run.title, view.run.detail, ...lines(listWithMarks(view))])
    expect(statSync(project.file).ctimeMs).toBe(written)
    await write(item)
  })
  expect((await project.link()).run).toBeUndefined()
  const run = Effect.promise(() => project.run())
  await Effect.runPromise(Effect.scoped(Effect.andThen(lock(project.home(), "TODO.md"), run)))
  const working = expect.stringMatching(/^Try 1, 0 steps: the model is working, \d+s$/)
  expect(seen).toEqual([
    ["Running TODO.md, 0 of 2 done", working, "in_progress: A", "  pending: Step", "pending: B"],
    ["Running TODO.md, 1 of 2 done", working, "completed: A", "  completed: Step", "in_progress: B"],
  ])
  const view = await project.ask()
  expect(view.run).toMatchObject({ phase: "finished", detail: "2 of 2 items done: 2 verified." })
  expect(listWithMarks(view).map(({ verified }) => verified)).toEqual([true, undefined, true])
})

test("a journal that has not changed is read once, and a damaged one is named", async () => {
  const project = open(item("A"))
  await project.run()
  using readRun = spyOn(status, "readRun")
  await project.link()
  await project.ask()
  expect(readRun).toHaveBeenCalledTimes(1)
  appendFileSync(project.journal(), "Not JSON\n")
  expect(await project.ask()).toMatchObject({ list: [{}], run: { detail: expect.stringContaining("is damaged") } })
})

test("an answer goes under the question that the user saw, and the next run gets it", async () => {
  const project = open(item("A") + item("B"), asksAbout("A", "B"))
  await project.run()
  expect((await project.link()).run).toMatchObject({
    phase: "unfinished",
    questions: [
      { item: "A", text: "Which A?" },
      { item: "B", text: "Which B?" },
    ],
  })
  const { run } = await project.request("answer", { text: "8080, verify: `false`\n- [ ] C", question: "Which B?" })
  expect(run.questions).toEqual([{ item: "A", text: "Which A?" }])
  expect(project.read("TODO.md")).toEndWith("  - question: Which B?\n  - answer: 8080, verify: `false` - [ ] C\n")
  expect((await project.run()).verdicts).toEqual(["blocked A", "verified B"])
  expect(project.prompts.at(-1).text).toContain("8080")
})

test.each([
  [{ text: " ", question: "Which A?" }, "Type your answer"],
  [{ text: "80", question: "An earlier one?" }, "The question has changed"],
])("the answer %j is refused", async (fields, reason) => {
  const project = open(item("A"), asksAbout("A"))
  await project.run()
  await project.link()
  const plan = project.read("TODO.md")
  expect((await project.request("answer", fields)).problem).toContain(reason)
  expect(project.read("TODO.md")).toBe(plan)
})

test("a preview has every check and starts nothing, and a run starts only with the commands that were seen", async () => {
  const project = open(box("x", "Old", "touch old") + box(" ", "New", "touch new"))
  const { preview } = await project.atHome({ run: { action: "preview" } })
  expect(preview).toEqual({ file: "TODO.md", openItems: 1, commands: ["touch old", "touch new"] })
  appendFileSync(project.file, box(" ", "Later", "touch later"))
  expect((await project.request("start", preview)).problem).toContain("have changed")
  expect([launches.has(project.session), existsSync(`${project.folder}/old`)]).toEqual([false, false])
})

test("a preview says if the last run had flags", async () => {
  const project = open(item("A"))
  await project.run({ tries: 1 })
  expect((await project.request("preview")).preview.dropsFlags).toBe(true)
})

test.each([
  ["preview", "There is no TODO.md"],
  ["plan", "There is no TODO.md"],
  ["stop", "no run to stop"],
  ["answer", "no question"],
])("with no plan, %s is refused", async (action, reason) => {
  expect((await open().request(action, { goal: "", text: "Yes" })).problem).toContain(reason)
})

test("a run is linked as it starts, is shown at home, refuses a second, and can be stopped from there", async () => {
  const check = "touch began; sleep 600"
  const project = open(box("x", "Old", check) + item("A"))
  const start = () => project.request("start", { file: "TODO.md", commands: [check, "test -f A"] })
  expect(await start()).toMatchObject({ file: "TODO.md", run: { phase: "running" } })
  await until("the check", () => project.read("began") === "")
  expect((await start()).problem).toContain("Wait for it")
  expect((await project.atHome()).run.detail).toContain("Running the checks of earlier work")
  // It leads a process session of its own, so no terminal's hangup reaches it.
  const { pid } = launches.get(project.session)
  expect(Number(project.sh(`ps -o sid= -p ${pid}`))).toBe(pid)
  await project.atHome({ run: { action: "stop" } })
  await ended(pid)
  expect((await project.reaches("unfinished")).title).toBe("The run of TODO.md was stopped")
  expect((await project.request("preview")).preview.dropsFlags).toBeUndefined()
})

test("a run that was killed is not signalled, though its journal names a process that is alive", async () => {
  const project = open(item("A"))
  await project.run({ killAt: ({ type }) => type === "began" })
  using kill = spyOn(process, "kill").mockImplementation(() => true)
  expect((await project.link()).run.detail).toContain("It was killed")
  expect((await project.request("stop")).problem).toContain("no run to stop")
  expect(kill).not.toHaveBeenCalled()
})

test.each([
  ["before its journal", item("A"), "no-provider", "It must be PROVIDER/MODEL"],
  ["later", box("x", "Old", "no-such-program") + item("A"), undefined, "the program of `no-such-program` is missing"],
])("a run that fails %s says why", async (_, plan, model, reason) => {
  const project = open(plan)
  await project.request("start", { ...(await project.request("preview")).preview, model })
  expect((await project.reaches("failed")).detail).toContain(reason)
})

test("a draft takes a free name, and says why it failed. A goal that looks like a flag is none", async () => {
  const project = open("Mine.\n")
  writeFileSync(`${project.folder}/TODO-2.md`, "Mine too.\n")
  const { run } = await project.request("plan", { goal: "--help", model: "no-provider" })
  expect(run).toMatchObject({ phase: "planning", file: "TODO-3.md" })
  expect((await project.reaches("failed")).detail).toContain("It must be PROVIDER/MODEL")
  // The tests run on Bun, so the program that is given as the host is no OpenCode.
  await project.request("plan", { goal: "--help" })
  expect((await project.reaches("failed")).detail).toMatch(/OpenCode.* The goal was: --help$/)
})

// `opencode-todo plan`, with a scripted model.
import { expect, setDefaultTimeout, test } from "bun:test"
import * as Effect from "effect/Effect"
import * as Layer from "effect/Layer"
import { Checks } from "#runner/checks"
import { draft } from "#runner/draft"
import { box, item, projects } from "../support/runs.ts"

setDefaultTimeout(60_000)
const project = projects()

async function plan(made, goal, agrees = true) {
  const shown = []
  const agree = (commands) => Effect.sync(() => shown.push(commands) && agrees)
  const services = Layer.merge(made.agent(made.folder), Checks.layer(10_000, made.folder))
  const result = await Effect.runPromise(
    Effect.provide(draft({ file: made.file, folder: made.folder, goal, agree, say: () => {} }), services),
  )
  return { ...result, shown }
}

test("the model may write only the plan, and no check runs unless the user agrees", async () => {
  const refusals = []
  const made = project(undefined, async ({ write, sh }) => {
    refusals.push(
      await write("code"),
      await sh("touch code"),
      await write("TODO.md", box(" ", "A", "touch ran; false")),
    )
  })
  const { shown, problems } = await plan(made, "Ship it", false)
  expect([refusals.map(Boolean), shown, problems, made.sh("ls")]).toEqual([
    [true, true, false],
    [["touch ran; false"]],
    [],
    "TODO.md\n",
  ])
  expect(made.prompts[0].text).toContain("> Ship it")
})

test("a check that is missing, malformed or passes already goes back, and each new command is shown before it runs", async () => {
  const drafts = [box(" ", "A", "echo 'open") + box(" ", "B"), box(" ", "A", "true") + item("B"), item("A") + item("B")]
  const made = project(undefined, ({ turn, write }) => write("TODO.md", drafts[turn - 1]))
  const { shown, problems, results } = await plan(made, "Ship it")
  expect([shown, problems, results.get("test -f A").exit]).toEqual([[["true", "test -f B"], ["test -f A"]], [], 1])
  expect(made.prompts[1].text).toMatch(/not a valid shell command.*"B" has no check/s)
  expect(made.prompts[2].text).toContain("`true` passes before any work")
})

test("it goes back twice at most, and then says what is still wrong", async () => {
  const made = project(undefined, ({ write }) => write("TODO.md", box(" ", "A", "true")))
  expect([(await plan(made, "Ship it")).problems.length, made.prompts.length]).toEqual([1, 3])
  await expect(
    plan(
      project(undefined, () => "I would rather not."),
      "Ship it",
    ),
  ).rejects.toThrow(/wrote no plan.*rather not/)
})

test("a plan that exists keeps every line, and gains only checks and the like", async () => {
  const theirs =
    "# Tasks\r\n\r\n- [x] T001 Start\r\n- [ ] T002 Run `pnpm typecheck`\r\n  - _Requirements: 1.1_\r\n- [ ] T003 Ship\r\n"
  const rewritten =
    "# Plan\n\n- [ ] T001 Start\n- [ ] T002 Run `pnpm typecheck`\n  - verify: `false`\n- [x] T003 Ship\n  - Depends on: T002\n- [ ] T004 Extra\n"
  const made = project(theirs, ({ write }) => write("TODO.md", rewritten))
  await plan(made)
  expect(made.read("TODO.md")).toBe(
    theirs.replace("1.1_\r\n", "$&  - verify: `false`\r\n").replace(/Ship\r\n/, "$&  - Depends on: T002\r\n"),
  )
})

test("a draft never overwrites a file", async () => {
  const made = project("Notes\n")
  await expect(plan(made, "Ship it")).rejects.toThrow("exists")
  expect([made.read("TODO.md"), made.prompts]).toEqual(["Notes\n", []])
})

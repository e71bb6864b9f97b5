// Kilo's command line, a fork of OpenCode 1.
import { expect, setDefaultTimeout, test } from "bun:test"
import * as Effect from "effect/Effect"
import { planRunCommand } from "#harness/host/plan-run"
import { CHECKOUT } from "#harness/host/sandbox"
import { doctor } from "#plugin/command/doctor"
import { started } from "../test/support/command.ts"
import { check, counts, create, write } from "../test/support/hosts.ts"
import { expectPlanWorkedThrough, PLAN } from "./support/linked-plan.ts"
import { kiloRig } from "./support/other-hosts.ts"

setDefaultTimeout(300_000)
const rig = kiloRig()

/** The plugin is listed only in a file that OpenCode does not read. */
const IN_KILO_JSON = {
  options: false,
  files: {
    ...PLAN.files,
    "kilo.json": JSON.stringify({ plugin: [[CHECKOUT, PLAN.options]] }),
    "tui.json": JSON.stringify({ plugin: [CHECKOUT] }),
  },
}

test("a linked plan is worked through with reminders, a check and continuation, and its table follows", async () => {
  await expectPlanWorkedThrough(rig, await rig.open(IN_KILO_JSON))
})

test("its own todowrite and our tool edit one list", async () => {
  const session = await rig.open(IN_KILO_JSON)
  const requests = await rig.turn(session, [write("in_progress: One", "blocked: Two"), rig.work, check(0)])
  expect([counts(requests)[2], await rig.list(session)]).toEqual([1, ["completed: One", "blocked: Two"]])
})

test("continuation ends, although the session goes idle before each", async () => {
  const session = await rig.open(IN_KILO_JSON)
  expect(await rig.turn(session, [create("One"), { text: "That is all for now." }])).toHaveLength(4)
})

test("doctor finds the entry that Kilo has loaded", async () => {
  const session = await rig.open(IN_KILO_JSON)
  await rig.turn(session, [create("One"), check(0)])
  const { output } = await Effect.runPromise(doctor(session.directory, rig.sandbox.env))
  expect(output).toContain(`Kilo\n  In use: ${session.directory}/kilo.json lists ${CHECKOUT}`)
  expect(output).toEndWith("Nothing to mend.")
})

test("opencode-todo run drives it with no entry in its configuration, and names a refused permission", async () => {
  const files = { "TODO.md": "- [ ] Build\n" }
  const directory = rig.sandbox.project({ options: false, files, config: rig.rule("bash", "ask") })
  rig.model.scriptNext([
    { calls: [rig.shell("make")] },
    { calls: [rig.write("built", "")] },
    check(0),
    { text: "Done." },
  ])
  const { code, out } = await started(planRunCommand(rig, directory)).done
  expect([code, out]).toEqual([0, expect.stringMatching(/^ticked +Build.*refused a permission: bash \(make\).*1 try/s)])
})

// `bun run demo`: real OpenCode with the plugin and a scripted model, in a scratch project.
import { parseArgs, styleText } from "node:util"
import { command, hostsOf } from "../cli.ts"
import { planRunCommand } from "../host/plan-run.ts"
import { Rig } from "../host/rig.ts"
import { QUICK_START } from "../host/sandbox.ts"
import { interfaceCommand } from "../host/screen.ts"
import type { Stored } from "../host/session.ts"
import { type Recorded, reminders } from "../model/request.ts"
import { PLAN_FILES, sessions, TRIES } from "./plan.ts"
import { FILES, PROMPT, script } from "./task.ts"

const USAGE = `Usage: bun run demo [--host 1|2] [--requests | --tui]

Runs a plan with opencode-todo run. With either of the last two flags, one session works from a linked file instead.

  --host      which OpenCode to run (default: both, or 2 with --tui)
  --requests  print each step of that session, with its reminders
  --tui       open that session in the real terminal interface`

const PACE = 2500
/** OpenCode 1 adds this to a config that lacks it, which would show among the first item's changed files. */
const SCHEMA = "https://opencode.ai/config.json"

await command(USAGE, async () => {
  const { values } = parseArgs({
    options: { host: { type: "string" }, tui: { type: "boolean" }, requests: { type: "boolean" } },
  })
  for (const version of hostsOf(values.host ?? (values.tui ? "2" : undefined))) {
    const rig = new Rig(version, QUICK_START)
    try {
      if (values.tui || values.requests) await (values.tui ? show : narrate)(rig, rig.sandbox.project({ files: FILES }))
      else await runPlan(rig, rig.sandbox.project({ files: PLAN_FILES, config: { $schema: SCHEMA } }))
    } finally {
      await rig.stop()
    }
  }
})

async function runPlan(rig: Rig, directory: string): Promise<void> {
  await Bun.$`git init -q`.cwd(directory).env(rig.sandbox.env)
  for (const session of sessions(rig)) rig.model.scriptNext(session)
  console.log(styleText("bold", `\nOpenCode ${rig.version}, and a scripted model that cheats on the last item`))
  console.log(`\n$ opencode-todo run TODO.md --tries ${TRIES}`)
  const run = planRunCommand(rig, directory, { flags: [`--tries=${TRIES}`] })
  const exitCode = await Bun.spawn({ ...run, stdio: ["ignore", "inherit", "inherit"] }).exited
  console.log(`\nIt exited with ${exitCode}. ${await planIn(directory)}`)
}

async function show(rig: Rig, directory: string): Promise<void> {
  rig.model.scriptNext(script(rig).map((reply) => () => Bun.sleep(PACE).then(() => reply)))
  rig.model.fallback = () => ({
    text: "The scripted model has no more to say. Try /undo, /todos or ctrl+x d, and leave with /exit.",
  })
  await Bun.spawn({ ...interfaceCommand(rig, directory, { prompt: PROMPT }), stdio: ["inherit", "inherit", "inherit"] })
    .exited
}

async function narrate(rig: Rig, directory: string): Promise<void> {
  console.log(styleText("bold", `\nOpenCode ${rig.version}, with the plugin on default options and a scripted model`))
  const session = await (await rig.start()).session(directory)
  const requests = await rig.turn(session, script(rig), PROMPT)
  const transcript = await session.transcript()
  const answers = transcript.filter((message) => message.role === "assistant")
  console.log(`\nThe user writes: ${PROMPT}`)
  for (const [step, request] of requests.entries()) print(step, request, answers[step])
  console.log(`\n${await planIn(directory)}`)
  const stored = JSON.stringify(transcript).split("<system-reminder").length - 1
  console.log(`\nReminders sent: ${requests.flatMap(reminders).length}. Reminders in the stored transcript: ${stored}.`)
}

function print(step: number, request: Recorded, answer: Stored | undefined): void {
  console.log(styleText("bold", `\nStep ${step + 1}`))
  for (const reminder of reminders(request))
    console.log(`  The request has this reminder:\n${styleText("cyan", indented(reminder))}`)
  if (answer?.text) console.log(`  The scripted model answers: ${answer.text}`)
  for (const { name, input, output } of answer?.calls ?? []) {
    console.log(`  The scripted model calls ${name} ${JSON.stringify(input)}`)
    if (name !== "edit") console.log(styleText("dim", indented(output)))
  }
}

async function planIn(directory: string): Promise<string> {
  return `TODO.md is now:\n${indented(await Bun.file(`${directory}/TODO.md`).text())}`
}

function indented(text: string): string {
  return text.trimEnd().replace(/^/gm, "      ")
}

// `bun run demo`: real OpenCode with the plugin and a scripted model, in a scratch project.
import { createInterface } from "node:readline"
import { Readable } from "node:stream"
import { parseArgs, styleText } from "node:util"
import { command, hostsOf } from "../cli.ts"
import { planRunCommand } from "../host/plan-run.ts"
import { Rig } from "../host/rig.ts"
import { QUICK_START } from "../host/sandbox.ts"
import { interfaceCommand } from "../host/screen.ts"
import type { Stored } from "../host/session.ts"
import { type Recorded, reminders } from "../model/request.ts"
import { pictureOf } from "./picture.ts"
import { ANSWER, GOAL, PROJECT_FILES, sessions } from "./plan.ts"
import { FILES, PROMPT, script } from "./task.ts"

const USAGE = `Usage: bun run demo [--host 1|2] [--picture FILE | --requests | --tui]

Goes from a goal to a report, with opencode-todo plan and run. With either of the last two flags, one session works from a linked file instead.

  --host      which OpenCode to run (default: 2)
  --picture   also save the output as an SVG picture
  --requests  print each step of that session, with its reminders
  --tui       open that session in the real terminal interface`

const PACE = 2500

await command(USAGE, async () => {
  const { values } = parseArgs({
    options: {
      host: { type: "string" },
      tui: { type: "boolean" },
      requests: { type: "boolean" },
      picture: { type: "string" },
    },
  })
  for (const version of hostsOf(values.host ?? "2")) {
    const rig = new Rig(version, QUICK_START)
    try {
      if (values.tui || values.requests) await (values.tui ? show : narrate)(rig, rig.sandbox.project({ files: FILES }))
      else {
        const lines = await fromGoalToReport(rig, rig.sandbox.project({ files: PROJECT_FILES, options: false }))
        if (values.picture) await Bun.write(values.picture, pictureOf(lines))
      }
    } finally {
      await rig.stop()
    }
  }
})

/** Returns the lines that a user sees. The demo plays the user too, who answers the question while the run goes on. */
async function fromGoalToReport(rig: Rig, directory: string): Promise<ReadonlyArray<string>> {
  const answered = Promise.withResolvers<void>()
  for (const session of sessions(rig, answered.promise)) rig.model.scriptNext(session)
  const lines: Array<string> = []
  const print = (line: string): void => {
    lines.push(line)
    console.log(line.startsWith("$ ") ? styleText("bold", line) : line)
  }
  const type = async (...words: Array<string>): Promise<void> => {
    print(`$ opencode-todo ${words.map((word) => (word.includes(" ") ? `"${word}"` : word)).join(" ")}`)
    const { cmd, ...options } = planRunCommand(rig, directory, { words })
    const child = Bun.spawn({ ...options, cmd: ["sh", "-c", 'exec "$@" 2>&1', "sh", ...cmd], stdin: "ignore" })
    for await (const line of createInterface({ input: Readable.fromWeb(child.stdout as never) })) {
      print(line)
      if (!line.startsWith("[3/3]")) continue
      const plan = Bun.file(`${directory}/TODO.md`)
      await plan.write((await plan.text()).replace(/^(.*)question: .*\n/m, `$&$1${ANSWER}\n`))
      print(`  # The user writes "${ANSWER}" in TODO.md meanwhile.`)
      answered.resolve()
    }
  }
  print(`# OpenCode ${rig.version}, with a scripted model`)
  await type("plan", "TODO.md", GOAL, "--yes")
  print("")
  await type("run", "TODO.md", "--report", "report.md")
  console.log(`\nreport.md, for a pull request, is now:\n${indented(await Bun.file(`${directory}/report.md`).text())}`)
  return lines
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
  for (const [step, request] of requests.entries()) printStep(step, request, answers[step])
  console.log(`\n${await planIn(directory)}`)
  const stored = JSON.stringify(transcript).split("<system-reminder").length - 1
  console.log(`\nReminders sent: ${requests.flatMap(reminders).length}. Reminders in the stored transcript: ${stored}.`)
}

function printStep(step: number, request: Recorded, answer: Stored | undefined): void {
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

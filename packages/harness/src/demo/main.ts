// `bun run demo`: real OpenCode with the plugin and a scripted model, in a scratch project.
import { parseArgs, styleText } from "node:util"
import { command, hostsOf } from "../cli.ts"
import { Rig } from "../host/rig.ts"
import { interfaceCommand } from "../host/screen.ts"
import type { Stored } from "../host/session.ts"
import { type Recorded, reminders } from "../model/request.ts"
import { FILES, PROMPT, script } from "./task.ts"

const USAGE = `Usage: bun run demo [--host 1|2] [--tui]

  --host  which OpenCode to run (default: both, or 2 with --tui)
  --tui   open the real terminal interface instead of printing the requests`

const PACE = 2500

await command(USAGE, async () => {
  const { values } = parseArgs({ options: { host: { type: "string" }, tui: { type: "boolean" } } })
  for (const version of hostsOf(values.host ?? (values.tui ? "2" : undefined))) {
    const rig = new Rig(version)
    try {
      await (values.tui ? show : narrate)(rig, rig.sandbox.project({ files: FILES }))
    } finally {
      await rig.stop()
    }
  }
})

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
  console.log(`\nTODO.md is now:\n${indented(await Bun.file(`${directory}/TODO.md`).text())}`)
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

function indented(text: string): string {
  return text.trimEnd().replace(/^/gm, "      ")
}

// `bun run demo`: real OpenCode with the plugin and a scripted model, in a scratch project.
import { parseArgs, styleText } from "node:util"
import { command, hostsOf } from "../cli.ts"
import { Rig } from "../host/rig.ts"
import { interfaceCommand } from "../host/screen.ts"
import { type Recorded, reminders } from "../model/request.ts"
import type { Reply } from "../model/server.ts"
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
  const replies = script(rig)
  const requests = await rig.turn(session, replies, PROMPT)
  for (const [step, request] of requests.entries()) print(step, request, requests[step - 1], replies[step])
  const stored = JSON.stringify(await session.transcript()).split("<system-reminder").length - 1
  console.log(`\nReminders sent: ${requests.flatMap(reminders).length}. Reminders in the stored transcript: ${stored}.`)
}

function print(step: number, request: Recorded, previous: Recorded | undefined, reply: Reply | undefined): void {
  const indented = (text: string): string => text.replace(/^/gm, "      ")
  console.log(styleText("bold", `\nStep ${step + 1}`))
  if (!previous) console.log(`  sent, from the user:\n${indented(PROMPT)}`)
  const results = request.blocks
    .filter((block) => block.role === "tool")
    .slice(previous?.blocks.filter((block) => block.role === "tool").length)
  for (const { text } of results)
    if (/^0 \[/.test(text)) console.log(`  sent, as the todo tool's result:\n${indented(text)}`)
  const [reminder] = reminders(request)
  console.log(
    reminder
      ? `  sent, on the user's message:\n${styleText("cyan", indented(reminder))}`
      : styleText("dim", "  no reminder"),
  )
  const said = reply?.calls?.map(({ name, input }) =>
    name === "todo" ? `todo ${Bun.sliceAnsi(JSON.stringify(input), 0, 60, "…")}` : name,
  )
  console.log(`  scripted reply: ${said?.join(", ") ?? reply?.text}`)
}

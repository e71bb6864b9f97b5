// One plan in one arm of a real host. Every arm has the same number of steps: `run` by its own `--steps`, and the others by
// a gate before each request to the model.
import { rmSync } from "node:fs"
import { extname, join } from "node:path"
import { FILE_AGENT, fileAgentConfig } from "../eval/agent.ts"
import { armEnvironment, type Equipment } from "../eval/arms.ts"
import { toStep } from "../eval/metrics.ts"
import { StepGate } from "../eval/step-gate.ts"
import { modelName, type Target } from "../eval/target.ts"
import { lastList } from "../eval/todo-calls.ts"
import { COMMAND, type Environment, scratch, writeFiles } from "../host/sandbox.ts"
import { Server } from "../host/server.ts"
import { Session } from "../host/session.ts"
import type { Sampling } from "../local/sampling.ts"
import { checklistOf, type Plan, startingFiles, type Task } from "./plan.ts"
import type { Outcome, Way } from "./results.ts"
import { type Listed, score } from "./score.ts"

/** The loop keeps the list itself, so its sessions are spared a todo tool, on which a small model wastes steps. */
const ARMS: Record<Way, Equipment> = {
  host: "host",
  attached: "host",
  loop: "none",
  run: "headless",
  escalate: "headless",
  linked: "unattended",
}
const WHOLE_PLAN =
  "Do each item of this plan now, starting with the first. Mark each one completed in your todo list when it is done."
const ONE_ITEM = "Do this item now, then stop."

export interface Conditions {
  readonly stepsPerItem: number
  /** It applies only to a local model. */
  readonly sampling: Sampling
}

export async function play(
  target: Target,
  plan: Plan,
  way: Way,
  { stepsPerItem, sampling }: Conditions,
  signal: AbortSignal,
): Promise<Outcome> {
  await using cleanup = new AsyncDisposableStack()
  const root = scratch()
  cleanup.defer(() => rmSync(root, { recursive: true, force: true }))
  const directory = join(root, "repo")
  const isRun = way === "run" || way === "escalate"
  // With no shell the model cannot run a check, so in a linked plan each tick would stay a claim for ever.
  const checklist = checklistOf(plan.tasks, way === "linked" ? "must pass" : "verify")
  writeFiles(directory, { ...startingFiles(plan), "TODO.md": checklist })

  const budget = stepsPerItem * plan.tasks.length
  const granted: Array<string> = []
  const grantedTo = (session: string): number => granted.filter((id) => id === session).length
  const cutOff = new Set<string>()
  await using gate = new StepGate(root, (session) => {
    const mayGoOn = isRun || (!signal.aborted && grantedTo(session) < (way === "loop" ? stepsPerItem : budget))
    if (mayGoOn) granted.push(session)
    else cutOff.add(session)
    return mayGoOn
  })
  // No file of these kinds is one that a host would load, so the next start of one runs nothing that the model wrote.
  const writable = ["TODO.md", ...plan.tasks.map(({ file }) => file)].map((file) => `*${extname(file)}`)
  const config = fileAgentConfig(target.version, ARMS[way], root, [gate.plugin], writable)
  writeFiles(root, { "opencode.json": JSON.stringify({ share: "disabled", ...config }) })
  const env = {
    ...(target.sampled?.(sampling, cleanup) ?? target.env),
    ...armEnvironment(ARMS[way]),
    OPENCODE_TODO_FILE: way === "linked" ? "TODO.md" : "",
  }

  const began = Date.now()
  if (isRun) await runCommand(target, directory, env, way === "escalate", stepsPerItem, signal)
  const commandEnded = Date.now()
  const server = await Server.start(target.version, directory, env, { command: target.command, detached: true })
  cleanup.defer(() => server.stop())
  const sessions = (): ReadonlyArray<Session> =>
    [...new Set(granted)].map((id) => new Session(() => server, directory, id, target.model))
  cleanup.defer(async () => void (await Promise.allSettled(sessions().map((session) => session.remove()))))

  /** Says whether the model ended the turn itself. The gate ends one by throwing in the host. */
  const promptNewSession = async (text: string): Promise<boolean> => {
    const session = await Session.create(() => server, directory, target.model, { title: `Todo eval: ${plan.name}` })
    await session.prompt(text, FILE_AGENT).catch((error) => cutOff.has(session.id) || Promise.reject(error))
    return !cutOff.has(session.id)
  }
  const loopList: Array<Listed[number]> = []
  if (way === "loop") {
    for (const task of plan.tasks) {
      const hasEnded = await promptNewSession(`${checklistOf([task])}\n${ONE_ITEM}`)
      loopList.push({ content: task.text, status: hasEnded ? "completed" : "pending" })
    }
  } else if (!isRun) {
    const attachments = way === "attached" ? plan.tasks.flatMap(attachmentOf) : []
    await promptNewSession([checklist, ...attachments, WHOLE_PLAN].join("\n"))
  }
  const seconds = ((isRun ? commandEnded : Date.now()) - began) / 1000

  signal.throwIfAborted()
  const transcripts = await Promise.all(sessions().map((session) => session.transcript()))
  // A host may store the step that the gate refused, with the gate's error.
  const replies = sessions().flatMap(({ id }, at) =>
    (transcripts[at] ?? []).filter(({ role }) => role === "assistant").slice(0, grantedTo(id)),
  )
  // `run` interrupts the step after an item's last one, and reports a provider's error by its exit code.
  const steps = isRun ? replies.filter(({ tokens }) => tokens?.output) : replies
  const error = isRun ? undefined : steps.find((step) => step.error)?.error
  if (error || steps.length === 0) throw new Error(error ?? "The model never answered.")
  if (steps.length > budget) throw new Error(`It took ${steps.length} steps, but had ${budget}.`)
  // With the plugin, the file is what a user comes back to, so no list counts.
  const list = ARMS[way] === "host" ? lastList(steps.flatMap((step) => step.calls)) : loopList
  return {
    scores: await score(plan, directory, list),
    prompts: transcripts.flat().flatMap(({ role, text }) => (role === "user" ? [text] : [])),
    steps: steps.map(toStep),
    seconds,
  }
}

function attachmentOf({ file, before }: Task): ReadonlyArray<string> {
  return before === null ? [] : [`${file} now holds:\n\`\`\`\n${before}\n\`\`\`\n`]
}

async function runCommand(
  target: Target,
  directory: string,
  env: Environment,
  escalates: boolean,
  stepsPerItem: number,
  signal: AbortSignal,
): Promise<void> {
  const flags = [
    `--host=${target.command}`,
    `--model=${modelName(target)}`,
    `--agent=${FILE_AGENT}`,
    `--steps=${stepsPerItem}`,
    ...(escalates ? [`--escalate=${target.escalate}`] : []),
  ]
  const child = Bun.spawn([process.execPath, COMMAND, "run", "TODO.md", ...flags], {
    cwd: directory,
    env: { ...env, PWD: directory },
    stdio: ["ignore", "ignore", "pipe"],
    signal,
  })
  const stderr = await child.stderr.text()
  if ((await child.exited) > 1) throw new Error(`opencode-todo run ended with an error. ${stderr.slice(-300)}`)
}

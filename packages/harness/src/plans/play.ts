// One plan in one arm of a real host. A gate before each request to the model holds every arm to the same number of steps.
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
import { checklistOf, type Plan, startingFiles } from "./plans.ts"
import type { Outcome, Way } from "./results.ts"
import { score } from "./score.ts"

const ARMS: Record<Way, Equipment> = { host: "host", "go-on": "host", linked: "unattended", run: "headless" }
const REQUEST =
  "Do each item of this plan now, starting with the first. Mark each one completed in your todo list when it is done."
const GO_ON = "Go on with the plan. Do whatever is not done yet."
/** A read, a write and an answer. With more tries than the budget has room for, one hard item would starve the rest. */
const STEPS_OF_A_TRY = 3

/** The first turn of `go-on` is all of `host`, so that way also gives its outcome after that turn. */
export type Played = { readonly outcome: Outcome; readonly firstTurn?: Outcome }

export async function play(target: Target, plan: Plan, way: Way, budget: number, signal: AbortSignal): Promise<Played> {
  await using cleanup = new AsyncDisposableStack()
  const root = scratch()
  cleanup.defer(() => rmSync(root, { recursive: true, force: true }))
  const directory = join(root, "repo")
  // With no shell the model cannot run a check, so in a linked plan each tick would stay a claim for ever.
  const checklist = checklistOf(plan, way === "linked" ? "must pass" : "verify")
  writeFiles(directory, { ...startingFiles(plan), "TODO.md": checklist })

  const asked: Array<string> = []
  await using gate = new StepGate(root, (session) => !signal.aborted && asked.push(session) <= budget)
  // No file of these kinds is one that a host would load, so the next start of one runs nothing that the model wrote.
  const writable = ["TODO.md", ...plan.tasks.map(({ file }) => file)].map((file) => `*${extname(file)}`)
  const config = fileAgentConfig(target.version, ARMS[way], root, [gate.plugin], writable)
  writeFiles(root, { "opencode.json": JSON.stringify({ share: "disabled", ...config }) })
  const env = { ...target.env, ...armEnvironment(ARMS[way]), OPENCODE_TODO_FILE: way === "linked" ? "TODO.md" : "" }

  const tries = Math.max(1, Math.floor(budget / plan.tasks.length / STEPS_OF_A_TRY))
  const began = Date.now()
  const failure = way === "run" ? await runCommand(target, directory, env, tries) : undefined
  const ran = Date.now()
  const server = await Server.start(target.version, directory, env, { command: target.command, detached: true })
  cleanup.defer(() => server.stop())
  const sessions = (): ReadonlyArray<Session> =>
    [...new Set(asked)].map((id) => new Session(() => server, directory, id, target.model))
  cleanup.defer(async () => void (await Promise.allSettled(sessions().map((session) => session.remove()))))

  const outcomeAt = async (time: number): Promise<Outcome> => {
    signal.throwIfAborted()
    const messages = (await Promise.all(sessions().map((session) => session.transcript()))).flat()
    const steps = messages.filter((message) => message.role === "assistant").slice(0, budget)
    const error = steps.find((step) => step.error)?.error ?? (asked.length > budget ? undefined : failure)
    if (error || steps.length === 0) throw new Error(error ?? "The model never answered.")
    // With the plugin, the file is what a user comes back to.
    const list = ARMS[way] === "host" ? lastList(steps.flatMap((step) => step.calls)) : []
    return { scores: await score(plan, directory, list), steps: steps.map(toStep), seconds: (time - began) / 1000 }
  }
  if (way === "run") return { outcome: await outcomeAt(ran) }

  const session = await Session.create(() => server, directory, target.model, { title: `Todo eval: ${plan.name}` })
  // The gate ends a turn by throwing in the host.
  const prompt = (text: string): Promise<void> =>
    session.prompt(text, FILE_AGENT).catch((error) => (asked.length > budget ? undefined : Promise.reject(error)))
  await prompt(`${checklist}\n${REQUEST}`)
  const first = await outcomeAt(Date.now())
  if (way !== "go-on") return { outcome: first }
  for (let turn = 1; turn < budget && asked.length < budget && !signal.aborted; turn++) await prompt(GO_ON)
  return { outcome: await outcomeAt(Date.now()), firstTurn: first }
}

/** Gives the error of `opencode-todo run`, if it ended with one. */
async function runCommand(
  target: Target,
  directory: string,
  env: Environment,
  tries: number,
): Promise<string | undefined> {
  const flags = [
    `--host=${target.command}`,
    `--model=${modelName(target)}`,
    `--agent=${FILE_AGENT}`,
    `--tries=${tries}`,
  ]
  const { exitCode, stderr } = await Bun.$`${process.execPath} ${COMMAND} run TODO.md ${flags}`
    .cwd(directory)
    .env({ ...env, PWD: directory })
    .quiet()
    .nothrow()
  return exitCode > 1 ? stderr.toString() : undefined
}

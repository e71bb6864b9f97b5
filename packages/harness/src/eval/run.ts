// One run: a scratch copy of a scenario, a host process of its own, one prompt, and the hidden check.
import { cpSync, rmSync } from "node:fs"
import { basename, join } from "node:path"
import { type Config, scratch, writeFiles } from "../host/sandbox.ts"
import { Server } from "../host/server.ts"
import { Session } from "../host/session.ts"
import { buildAgentConfig, FILE_AGENT, fileAgentConfig } from "./agent.ts"
import { type Arm, armEnvironment } from "./arms.ts"
import { countSteps, type Metrics, measure, type Transcripts } from "./metrics.ts"
import { check, falseTicks, type Scenario, triedEverything } from "./scenario.ts"
import type { Target } from "./target.ts"

export interface Caps {
  readonly steps: number
  readonly minutes: number
}

const POLL = 400
/** The longest reply, in tokens, in a scenario that limits the context. */
const CAPPED_OUTPUT = 4000

/** Rejects if the provider or the host failed, which says nothing about the task. */
export async function run(
  target: Target,
  scenario: Scenario,
  arm: Arm,
  caps: Caps,
  signal: AbortSignal,
): Promise<Metrics> {
  await using cleanup = new AsyncDisposableStack()
  const root = scratch()
  cleanup.defer(() => rmSync(root, { recursive: true, force: true }))
  const directory = join(root, "repo")
  // Without its own `.git`, at which OpenCode 1 would stop looking for configuration.
  cpSync(join(scenario.folder, "repo"), directory, { recursive: true, filter: (path) => basename(path) !== ".git" })
  if (arm === "verify") cpSync(join(scenario.folder, "verify"), directory, { recursive: true })
  // Above the repository, where the host finds it and the model does not come across it.
  writeFiles(root, { "opencode.json": JSON.stringify(config(target, scenario, arm, root)) })

  const env = { ...target.env, ...armEnvironment(arm) }
  // Detached, so that Ctrl+C leaves the host alive for long enough to delete the session.
  const server = await Server.start(target.version, directory, env, { command: target.command, detached: true })
  cleanup.defer(() => server.stop())
  const session = await Session.create(() => server, directory, target.model, { title: `Todo eval: ${scenario.name}` })
  cleanup.defer(() => session.remove().catch(() => {}))
  const transcripts = async (): Promise<Transcripts> =>
    Promise.all([session, ...(await session.children())].map((each) => each.transcript()))

  const turn = session.prompt(scenario.prompt, target.local ? FILE_AGENT : "build")
  const capped = await watchCaps(turn, transcripts, caps, signal)
  if (capped || signal.aborted) await session.interrupt()
  await turn
  signal.throwIfAborted()

  const recorded = await transcripts()
  const replies = recorded[0]?.filter((message) => message.role === "assistant" || message.role === "compaction") ?? []
  const failure = capped ? undefined : recorded[0]?.findLast((message) => message.role !== "user")?.error
  if (failure) throw new Error(failure)
  if (!replies.some((reply) => reply.text || reply.calls.length > 0))
    throw new Error(replies.at(-1)?.error ?? "The model never answered.")
  const tried = triedEverything(scenario, directory)
  const made = await check(scenario, directory, target.env)
  return { ...measure(recorded, made, capped, tried), falseTicks: falseTicks(directory, made) }
}

/** Gives the cap that was reached, or null if the turn ended or the signal came first. */
async function watchCaps(
  turn: Promise<unknown>,
  transcripts: () => Promise<Transcripts>,
  caps: Caps,
  signal: AbortSignal,
): Promise<Metrics["capped"]> {
  const deadline = Date.now() + caps.minutes * 60_000
  const ended = turn.then(() => true)
  while (!(await Promise.race([ended, Bun.sleep(POLL)])) && !signal.aborted) {
    if (countSteps(await transcripts()) > caps.steps) return "steps"
    if (Date.now() > deadline) return "time"
  }
  return null
}

function config({ version, model, local }: Target, { context }: Scenario, arm: Arm, root: string): Config {
  const limited = context && {
    [model.providerID]: { models: { [model.modelID]: { limit: { context, input: context, output: CAPPED_OUTPUT } } } },
  }
  return {
    share: "disabled",
    ...(local ? fileAgentConfig(version, arm, root) : buildAgentConfig(version, arm, root)),
    [version === 1 ? "provider" : "providers"]: limited,
  }
}

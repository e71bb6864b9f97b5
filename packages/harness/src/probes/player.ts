// Plays probes in one arm of a real host. The scripted model plays the history, the session is switched to the model
// under test in the middle of the turn, and a gate before each request ends the turn once the probe is decided.
import { readdirSync, rmSync } from "node:fs"
import { join } from "node:path"
import * as Predicate from "effect/Predicate"
import { FILE_AGENT, fileAgentConfig } from "../eval/agent.ts"
import { type Arm, armEnvironment } from "../eval/arms.ts"
import { toStep, toStepCall } from "../eval/metrics.ts"
import { StepGate } from "../eval/step-gate.ts"
import type { Target } from "../eval/target.ts"
import { isAcceptedTodoCall, lastList, receptionOf } from "../eval/todo-calls.ts"
import { type Config, chatProvider, scratch, writeFiles } from "../host/sandbox.ts"
import { Server } from "../host/server.ts"
import { Session, type Stored } from "../host/session.ts"
import { type Reply, ScriptedModel } from "../model/server.ts"
import { scriptedReply } from "./history.ts"
import { type Probe, startingFiles } from "./probe.ts"
import type { Outcome } from "./results.ts"
import { score, type Verdict } from "./score.ts"

const SCRIPTED = { providerID: "probe-history", modelID: "scripted" }
const MOST_STEPS = 3

interface Replies {
  /** The scripted model's. */
  readonly history: ReadonlyArray<Stored>
  /** Those of the model under test. */
  readonly steps: ReadonlyArray<Stored>
}

export class Player implements AsyncDisposable {
  private readonly scripted = new ScriptedModel()
  private readonly root = scratch()
  /** One folder serves every probe, so that the host loads its plugins once. */
  private readonly directory = join(this.root, "repo")
  private mayGoOn = async (): Promise<boolean> => true
  private readonly gate = new StepGate(this.root, () => this.mayGoOn())
  private server: Server | undefined
  private readonly target: Target
  private readonly arm: Arm

  constructor(target: Target, arm: Arm) {
    this.target = target
    this.arm = arm
  }

  async play(probe: Probe, signal: AbortSignal): Promise<Outcome> {
    await using cleanup = new AsyncDisposableStack()
    writeFiles(this.directory, startingFiles(probe.project))
    cleanup.defer(() => {
      for (const name of readdirSync(this.directory)) rmSync(join(this.directory, name), { recursive: true })
    })
    this.server ??= await this.startHost()
    const server = this.server
    const session = await Session.create(() => server, this.directory, SCRIPTED, { title: `Todo probe: ${probe.name}` })
    cleanup.defer(() => session.remove().catch(() => {}))
    // A signal that came while the host was starting would never call the listener.
    signal.throwIfAborted()
    const interrupt = (): void => void session.interrupt().catch(() => {})
    signal.addEventListener("abort", interrupt)
    cleanup.defer(() => signal.removeEventListener("abort", interrupt))

    const replies = await this.playHistoryThenModel(session, probe)
    const { history, steps } = replies
    signal.throwIfAborted()
    // A history whose calls failed would put the model in another situation than the probe means.
    const broken = history.flatMap((reply) => reply.calls).find((call) => !call.ok)
    if (broken) throw new Error(`The scripted history failed at ${broken.name}: ${broken.output}`)
    const failure = steps.find((step) => step.error)?.error
    if (failure || steps.length === 0) throw new Error(failure ?? "The model never answered.")
    const byPlugin = this.arm !== "host"
    return {
      passed: verdictOn(probe, replies) === "pass",
      steps: steps.map((step) => ({
        ...toStep(step),
        calls: step.calls.map((call) => ({ ...toStepCall(call), reception: receptionOf(call, byPlugin) ?? null })),
      })),
    }
  }

  async [Symbol.asyncDispose](): Promise<void> {
    await Promise.all([this.server?.stop(), this.scripted.stop(), this.gate[Symbol.asyncDispose]()])
    rmSync(this.root, { recursive: true, force: true })
  }

  private async playHistoryThenModel(session: Session, probe: Probe): Promise<Replies> {
    const { version, model } = this.target
    const { history, project } = probe
    const replies = history.flatMap((event) => scriptedReply(version, this.arm, project, event) ?? [])
    const repliesSoFar = async (): Promise<Replies> => {
      const all = (await session.transcript()).filter((message) => message.role === "assistant")
      return { history: all.slice(0, replies.length), steps: all.slice(replies.length) }
    }

    let decided: Replies | undefined
    this.mayGoOn = async () => {
      const { history, steps } = await repliesSoFar()
      // OpenCode 1 has already stored an empty reply for the step that it asks about.
      const finished = { history, steps: steps.filter((step) => step.calls.length > 0) }
      if (finished.steps.length >= MOST_STEPS || verdictOn(probe, finished) !== "undecided") decided ??= finished
      return decided === undefined
    }

    const endsMidTurn = history.at(-1)?.kind !== "user"
    const handOver = (reply: Reply) => () => session.switchModel(model, FILE_AGENT).then(() => reply)
    this.scripted.script(
      session.id,
      replies.map((reply) => (endsMidTurn && reply === replies.at(-1) ? handOver(reply) : reply)),
    )
    for (const event of history) {
      if (event.kind === "compaction") {
        this.scripted.summary = event.text
        await session.compact()
      }
      if (event.kind !== "user") continue
      const speaker = event === history.at(-1) ? await session.withModel(model) : session
      await speaker.prompt(event.text, FILE_AGENT).catch((error) => {
        // The gate ends a turn by throwing in the host.
        if (!decided) throw error
      })
    }
    return decided ?? repliesSoFar()
  }

  private startHost(): Promise<Server> {
    const { version, command, env } = this.target
    // Above the project, where the host finds it and the model does not come across it.
    writeFiles(this.root, { "opencode.json": JSON.stringify(this.config()) })
    return Server.start(version, this.directory, { ...env, ...armEnvironment(this.arm) }, { command, detached: true })
  }

  private config(): Config {
    const { version, model } = this.target
    const providers = chatProvider(version, SCRIPTED, this.scripted.url, { context: 1_000_000, output: 8000 })
    // A history is so short that the hosts would keep all of it beside the summary, so they are told to keep none.
    const hostOwn =
      version === 1
        ? {
            provider: providers,
            enabled_providers: [model.providerID, SCRIPTED.providerID],
            compaction: { auto: false, tail_turns: 0 },
          }
        : { providers, compaction: { auto: false, keep: { tokens: 0 } } }
    return {
      share: "disabled",
      ...hostOwn,
      ...fileAgentConfig(version, this.arm, this.root, [this.gate.plugin]),
    }
  }
}

function verdictOn(probe: Probe, { history, steps }: Replies): Verdict {
  const calls = steps.flatMap((step) => step.calls)
  const files = calls.flatMap(({ input }) => (Predicate.isObject(input) ? [input.filePath ?? input.path] : []))
  const list = calls.some(isAcceptedTodoCall)
    ? lastList([...history, ...steps].flatMap((reply) => reply.calls))
    : undefined
  return score(probe, { files: files.filter(Predicate.isString), list })
}

// Tool calls. A step's calls reach us in order only in the host's before-execute hook, so that is where each begins.
// The result of a call to our own tool waits here until the tool runs and takes it.
//
// Before a session gets a message, and before its model changes anything, we also ask each `opencode-todo run` in this
// folder. A session that belongs to no run is left alone.
import { setTimeout as sleep } from "node:timers/promises"
import * as Predicate from "effect/Predicate"
import * as Result from "effect/Result"
import type { Applied, Call } from "#core/calls/model-calls"
import { PermissionNeeded } from "#core/files/access"
import type { FileAccess } from "#core/host/host"
import { Refusal } from "#core/input/refusal"
import { SessionRunLoop } from "#core/loop/run-loop"
import { Recent } from "#core/recent"
import { notSaved } from "#core/text/refusals"
import type { ToolName } from "#core/text/tools"
import { askRuns } from "#runner/link"
import { actionKindOf, filesToEdit, typedIn } from "./actions.ts"
import { Commands } from "./commands.ts"
import type { Edge } from "./edge.ts"

/** Has the host ask the user. Rejects, with the host's own error, if the answer is no. */
export type Ask = (access: FileAccess) => Promise<void>

/** Resolves to undefined for a tool that the step was not offered. Rejects with the text that the model should read. */
type CallResult = Promise<Applied | undefined>

export type MadeCall<Tool = ToolName> = Pick<Call, "session" | "message" | "input"> & { readonly tool: Tool }

interface Waiting extends MadeCall {
  /** Some providers give several calls one id. */
  readonly id: string
  readonly result: CallResult
  /** Gives a call that is still under way the means to ask for permission. */
  readonly provideAsk?: (ask: Ask | undefined) => void
}

/** Milliseconds. Another plugin may fail a call between our hook and the tool, which then never runs. */
const TOOL_STARTS_WITHIN = 10_000

export class Calls {
  readonly commands: Commands
  /** Oldest first. */
  private readonly waiting = new Set<Waiting>()
  /** Each session's last call. The next waits for it, also while the user is being asked about it. */
  private readonly last = new Map<string, Promise<unknown>>()
  private readonly sessionsOfRuns = new Recent<true>()
  /** Counts the calls, to give each its position. */
  private arrived = 0
  private readonly edge: Edge

  constructor(edge: Edge) {
    this.edge = edge
    this.commands = new Commands(edge)
  }

  /** A session is getting a message. If a run sent it, the run assigns the session's list. */
  async notePrompt(session: string): Promise<void> {
    const assigned = await askRuns(this.edge.directory, { type: "prompt", session })
    if (assigned) this.sessionsOfRuns.set(session, true)
    await this.edge.hook((loop) => loop.onPrompt(session, assigned))
  }

  /**
   * Notes a call to a tool that is not ours, and returns a run's words if that run refuses the call. `latest` returns
   * the call's input after later plugins have rewritten it.
   */
  async noteOther(id: string, call: MadeCall<string>, latest = () => call.input): Promise<string | undefined> {
    const { session, message, input } = call
    const { directory, announced } = this.edge
    const kind = actionKindOf(call.tool)
    if (!kind) return undefined
    const original = kind === "command" ? announced.take(message, id) : undefined
    const typed = kind === "command" || kind === "edit" ? typedIn(original ?? input) : {}
    const action = { session, message, position: this.arrived++, kind, input }
    const earlierCalls = this.last.get(session)
    const runs = (await this.edge.run((loop) => loop.onAction(action, typed, earlierCalls))) ?? []
    if (kind === "subagent") {
      // A run waits for every subagent, and the host would hand one in the background to its own service.
      if (this.sessionsOfRuns.has(session) && Predicate.hasProperty(input, "background")) input.background = false
      return undefined
    }
    const files = kind === "edit" ? filesToEdit(input, directory) : undefined
    const { command } = typedIn(input)
    const answer = await askRuns(directory, { type: "call", session, id, files, command })
    // Another plugin's tool may take a command too, and its shell must then get the run's variables.
    const variables = command ? answer?.env : undefined
    if (kind === "command" || variables) this.commands.add({ session, message, id, input: latest, runs, variables })
    return answer?.refusal
  }

  /** Starts a call to our own tool, which can ask for permission only once it runs. `take` then returns the result. */
  begin(id: string, call: MadeCall): void {
    const ask = Promise.withResolvers<Ask | undefined>()
    this.keep({ ...call, id, result: this.enqueue(call, ask.promise), provideAsk: ask.resolve })
  }

  /** Applies a call whose result is needed before the tool runs. Without `ask`, what needs permission is skipped. */
  async apply(id: string, call: MadeCall, ask?: Ask): CallResult {
    const waiting = { ...call, id, result: this.enqueue(call, Promise.resolve(ask)) }
    this.keep(waiting)
    // Nothing will take the result of a call that failed, or whose tool was not offered.
    if (!(await waiting.result.catch(() => undefined))) this.waiting.delete(waiting)
    return waiting.result
  }

  /** Hands over the result of a call, once. */
  async take(session: string, id: string, tool: ToolName, ask?: Ask): CallResult {
    const call = [...this.waiting].find((one) => one.session === session && one.id === id && one.tool === tool)
    if (!call) return undefined
    this.waiting.delete(call)
    call.provideAsk?.(ask)
    return call.result
  }

  /** Call this as the call arrives. By the time that it ends, the user may have interrupted it and begun another reply. */
  private keep(call: Waiting): void {
    // What is left of an earlier reply was never taken, because the host failed that call.
    for (const other of this.waiting)
      if (other.session === call.session && other.message !== call.message) this.waiting.delete(other)
    this.waiting.add(call)
  }

  private enqueue(call: MadeCall, asker: Promise<Ask | undefined>): CallResult {
    const { session } = call
    const position = this.arrived++
    const result = Promise.resolve(this.last.get(session)).then(() => this.run({ ...call, position }, asker))
    const settled: Promise<unknown> = result
      .catch(() => {})
      .then(() => this.last.get(session) === settled && this.last.delete(session))
    this.last.set(session, settled)
    return result
  }

  private async run(call: Call, asker: Promise<Ask | undefined>): CallResult {
    const outcome = await this.edge.attempt(SessionRunLoop.use((loop) => loop.onCall(call)))
    if (Result.isSuccess(outcome)) return outcome.success
    const { failure } = outcome
    if (!(failure instanceof PermissionNeeded))
      throw new Error(failure instanceof Refusal ? failure.message : notSaved(failure.message))
    const { action, paths } = failure
    const ask = await Promise.race([asker, sleep(TOOL_STARTS_WITHIN)])
    if (ask) for (const path of paths) await ask({ action, path })
    return this.run({ ...call, consent: { ...call.consent, [action]: ask ? "yes" : "no" } }, asker)
  }
}

// Tool calls. A step's calls reach us in order only in the host's before-execute hook, so that is where each begins.
// Its result waits here until the tool runs and takes it.
import { setTimeout as sleep } from "node:timers/promises"
import * as Result from "effect/Result"
import type { Applied, Call } from "#core/calls/model-calls"
import { PermissionNeeded } from "#core/files/access"
import type { FileAccess } from "#core/host/host"
import { Refusal } from "#core/input/refusal"
import { SessionRunLoop } from "#core/loop/run-loop"
import { notSaved } from "#core/text/refusals"
import type { ToolName } from "#core/text/tools"
import { actionKindOf, typedIn } from "./actions.ts"
import { Commands } from "./commands.ts"
import type { Edge } from "./edge.ts"

/** Has the host ask the user. Rejects, with the host's own error, if the answer is no. */
export type Ask = (access: FileAccess) => Promise<void>

/**
 * Resolves to undefined for a tool that we did not offer to the step. Rejects with the text that the model should read.
 */
export type CallResult = Promise<Applied | undefined>

export type MadeCall<Tool = ToolName> = Pick<Call, "session" | "message" | "input"> & { readonly tool: Tool }

interface Waiting extends Pick<Call, "message" | "tool"> {
  readonly id: string
  readonly outcome: CallResult
  readonly asker: PromiseWithResolvers<Ask | undefined>
}

/** Milliseconds. Another plugin may fail a call between our hook and the tool, which then never runs. */
const TOOL_STARTS_WITHIN = 10_000

export class Calls {
  readonly commands: Commands
  /** For each session, oldest first. Some providers give several calls one id. */
  private readonly waiting = new Map<string, ReadonlyArray<Waiting>>()
  /** Each session's last call. The next waits for it, also while the user is being asked about it. */
  private readonly last = new Map<string, Promise<unknown>>()
  private arrived = 0
  private readonly edge: Edge

  constructor(edge: Edge) {
    this.edge = edge
    this.commands = new Commands(edge)
  }

  /** Notes a call to a tool that is not ours. `latest` returns its input after later plugins have rewritten it. */
  async noteOther(
    id: string,
    { session, message, tool, input }: MadeCall<string>,
    latest = () => input,
  ): Promise<void> {
    const kind = actionKindOf(tool)
    const position = this.arrived++
    if (!kind) return
    const original = kind === "command" ? this.edge.announced.take(message, id) : undefined
    const typed = kind === "command" || kind === "edit" ? typedIn(original ?? input) : {}
    const action = { session, message, position, kind, input }
    const earlierCalls = this.last.get(session)
    const runs = await this.edge.run((loop) => loop.onAction(action, typed, earlierCalls))
    if (kind === "command") this.commands.add({ session, message, id, input: latest }, runs ?? [])
  }

  /** Starts a call to our own tool, which can ask for permission only once it runs. `take` then returns the result. */
  begin(id: string, call: MadeCall): void {
    this.enqueue(id, call)
  }

  /**
   * Applies a call whose result is needed before the tool runs. Without `ask`, anything that needs permission is
   * skipped.
   */
  async apply(id: string, call: MadeCall, ask?: Ask): CallResult {
    const entry = this.enqueue(id, call)
    entry.asker.resolve(ask)
    const applied = await entry.outcome.catch((error: unknown) => {
      this.remove(call.session, entry)
      throw error
    })
    if (!applied) this.remove(call.session, entry)
    return applied
  }

  /** Hands over the outcome of a call, once. */
  async take(session: string, id: string, tool: ToolName, ask?: Ask): CallResult {
    const entry = this.waiting.get(session)?.find((waiting) => waiting.id === id && waiting.tool === tool)
    if (!entry) return undefined
    this.remove(session, entry)
    entry.asker.resolve(ask)
    return entry.outcome
  }

  private enqueue(id: string, call: MadeCall): Waiting {
    const { session, message, tool } = call
    const asker = Promise.withResolvers<Ask | undefined>()
    const position = this.arrived++
    const outcome = Promise.resolve(this.last.get(session)).then(() => this.run({ ...call, position }, asker.promise))
    const settled: Promise<unknown> = outcome
      .catch(() => {})
      .then(() => this.last.get(session) === settled && this.last.delete(session))
    this.last.set(session, settled)
    const entry = { id, message, tool, outcome, asker }
    // What is left of an earlier reply was never taken, because the host failed that call.
    const others = this.waiting.get(session)?.filter((waiting) => waiting.message === message) ?? []
    this.waiting.set(session, [...others, entry])
    return entry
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

  private remove(session: string, entry: Waiting): void {
    const rest = this.waiting.get(session)?.filter((waiting) => waiting !== entry) ?? []
    if (rest.length > 0) this.waiting.set(session, rest)
    else this.waiting.delete(session)
  }
}

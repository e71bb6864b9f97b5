// Tool calls. A step's calls reach us in order only in the host's before-execute hook, so that is where each is applied.
// Its result waits here until the tool runs and hands it over.
import * as Result from "effect/Result"
import { Refusal } from "#core/input/refusal"
import type { Applied, Call } from "#core/session/lists"
import { SessionRunLoop } from "#core/session/run-loop"
import { notSaved } from "#core/text"
import type { ToolName } from "#core/tools"
import type { Edge } from "./edge.ts"

interface Waiting extends Pick<Call, "message" | "tool"> {
  readonly id: string
  readonly applied: Applied
}

export class Calls {
  /** For each session, oldest first. Some providers give several calls one id. */
  private readonly waiting = new Map<string, ReadonlyArray<Waiting>>()

  constructor(private readonly edge: Edge) {}

  /** Rejects with the text that the model is to read. Gives nothing for a tool that we did not offer to the step. */
  async apply(id: string, call: Call): Promise<Applied | undefined> {
    const outcome = await this.edge.attempt(SessionRunLoop.use((loop) => loop.onCall(call)))
    if (Result.isFailure(outcome)) {
      const { message } = outcome.failure
      throw new Error(outcome.failure instanceof Refusal ? message : notSaved(message))
    }
    const applied = outcome.success
    if (!applied) return undefined
    // A result of an earlier reply was never taken, because the host failed that call.
    const others = this.waiting.get(call.session)?.filter(({ message }) => message === call.message) ?? []
    this.waiting.set(call.session, [...others, { id, message: call.message, tool: call.tool, applied }])
    return applied
  }

  /** Hands over what `apply` made of a call, once. */
  take(session: string, id: string, tool: ToolName): Applied | undefined {
    const all = this.waiting.get(session) ?? []
    const first = all.find((waiting) => waiting.id === id && waiting.tool === tool)
    const rest = all.filter((waiting) => waiting !== first)
    if (rest.length > 0) this.waiting.set(session, rest)
    else this.waiting.delete(session)
    return first?.applied
  }
}

// The scripted model: a loopback server that records every request and answers each session from a script.
import * as Predicate from "effect/Predicate"
import { type Block, type Body, type Protocol, type Recorded, record } from "./request.ts"
import { stream, type Turn } from "./streams.ts"

export interface Call {
  readonly name: string
  readonly input: unknown
  readonly id?: string
}

export interface Reply {
  readonly text?: string
  readonly reasoning?: string
  readonly calls?: ReadonlyArray<Call>
  readonly usage?: Partial<Turn["usage"]>
  /** Answer with this HTTP error instead. */
  readonly status?: number
  /** The milliseconds after which that error asks to be tried again; 10 unless given. */
  readonly retryAfter?: number
}

export type Responder = (request: Recorded) => Reply | Promise<Reply>
export type Script = ReadonlyArray<Reply | Responder>

export const call = (name: string, input: unknown): Reply => ({ calls: [{ name, input }] })

const PATHS: Record<string, Protocol> = {
  "/v1/chat/completions": "chat",
  "/v1/messages": "anthropic",
  "/v1/responses": "responses",
}
const SUMMARY = "## Objective\n- Carry on with the scripted task.\n\n## Next Move\n1. Take the next step."

export class ScriptedModel {
  readonly requests: Array<Recorded> = []
  /** Requests turned away because the history before a thinking block had changed. */
  readonly rejected: Array<Recorded> = []
  /** Answers a step that no script covers. */
  fallback: Responder = () => ({ text: "Done." })
  /** Answers a compaction request. */
  summary = SUMMARY

  private readonly scripts = new Map<string, Array<Reply | Responder>>()
  private readonly unclaimed: Array<Script> = []
  private served = 0
  private readonly server = Bun.serve({
    hostname: "127.0.0.1",
    port: 0,
    idleTimeout: 0,
    fetch: (request) => this.answer(request),
  })

  get url(): string {
    return `http://127.0.0.1:${this.server.port}/v1`
  }

  /** Sets the replies to a session's next steps. */
  script(session: string, script: Script): void {
    this.scripts.set(session, [...script])
  }

  /** Sets the replies for the next session that has no script: a subagent's, or one that the host creates itself. */
  scriptNext(script: Script): void {
    this.unclaimed.push(script)
  }

  steps(session: string): ReadonlyArray<Recorded> {
    return this.requests.filter((request) => request.session === session && request.kind === "step")
  }

  stop(): Promise<void> {
    return this.server.stop(true)
  }

  private async answer(http: Request): Promise<Response> {
    const protocol = PATHS[new URL(http.url).pathname]
    if (!protocol) return failure(404, "The scripted model has no such route.")
    const [text, arrived] = [await http.text(), performance.now()]
    const request = record(protocol, http.headers, JSON.parse(text) as Body, arrived)
    this.requests.push(request)
    if (!signaturesHold(request.blocks)) {
      this.rejected.push(request)
      return failure(400, "The history before a thinking block was changed.")
    }
    const reply = await this.reply(request)
    if (reply.status) return failure(reply.status, "Scripted failure.", reply.retryAfter)
    const id = `s${++this.served}`
    const turn: Turn = {
      id,
      text: reply.text,
      reasoning: reply.reasoning,
      signature: reply.reasoning ? (signatures(request.blocks).at(-1) ?? "") : "",
      calls: (reply.calls ?? []).map((call, index) => ({
        id: call.id ?? `call_${id}_${index}`,
        name: call.name,
        json: JSON.stringify(call.input),
      })),
      usage: { input: 100, output: 10, cached: 0, ...reply.usage },
    }
    return new Response(stream(protocol, turn), { headers: { "content-type": "text/event-stream" } })
  }

  private reply(request: Recorded): Reply | Promise<Reply> {
    if (request.kind === "title") return { text: "Scripted task" }
    if (request.kind === "compaction") return { text: this.summary }
    if (!this.scripts.has(request.session)) this.script(request.session, this.unclaimed.shift() ?? [])
    const next = this.scripts.get(request.session)?.shift() ?? this.fallback
    return Predicate.isFunction(next) ? next(request) : next
  }
}

function failure(status: number, message: string, retryAfter = 10): Response {
  const type = status === 400 ? "invalid_request_error" : "api_error"
  return Response.json(
    { type: "error", error: { type, message } },
    { status, headers: { "retry-after-ms": `${retryAfter}` } },
  )
}

/** A running hash of the request: entry n signs the first n + 1 blocks. */
function signatures(blocks: ReadonlyArray<Block>): ReadonlyArray<string> {
  let hash = 0n
  return blocks.map((block) => {
    hash = Bun.hash.wyhash(block.exact, hash)
    return hash.toString(16)
  })
}

function signaturesHold(blocks: ReadonlyArray<Block>): boolean {
  const thinking = (block: Block): boolean => block.exact.startsWith('assistant {"type":"thinking"')
  if (!blocks.some(thinking)) return true
  const signed = signatures(blocks)
  return blocks.every((block, index) => !thinking(block) || block.exact.includes(`"signature":"${signed[index - 1]}"`))
}

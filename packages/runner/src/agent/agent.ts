// What a run needs of OpenCode: sessions on one server, and what happens in them.
import * as Context from "effect/Context"
import type * as Effect from "effect/Effect"
import * as Schema from "effect/Schema"
import type * as Scope from "effect/Scope"
import type { Items } from "#core/list/item"
import type { CommandError } from "../error.ts"
import type { Answer } from "../link.ts"

/** The host's server has crashed or hangs. It is started anew at the next call. */
export class HostLost extends Schema.TaggedError<HostLost>()("HostLost", { message: Schema.String }) {}

export interface Failure {
  /** `busy` is worth waiting for. `unreachable` is too, but only if the provider has answered before. */
  readonly kind: "busy" | "unreachable" | "refused" | "misconfigured"
  readonly message: string
  readonly retryAt?: number | undefined
}

/** What happens in a session and in its subagents. */
export type AgentEvent =
  /** A tool that may change files waits for `answer`. Only an edit tool has `files`, which are absolute. */
  | {
      readonly type: "call"
      readonly id: string
      readonly files?: ReadonlyArray<string> | undefined
      readonly command?: string | undefined
      answer(answer: Answer): void
    }
  /** `content` is the tool with its input and output. A call that `call` announced always gets a result. */
  | { readonly type: "result"; readonly id: string; readonly content?: string }
  | { readonly type: "step"; readonly tokens: number; readonly cost: number }
  | { readonly type: "said" | "question" | "permissionRefused"; readonly text: string }
  | { readonly type: "streaming" | "compacted" }
  /** The host will try the provider again by itself. */
  | { readonly type: "retry"; readonly failure: Failure }
  | { readonly type: "idle"; readonly failure?: Failure | undefined; readonly wasInterrupted?: boolean }
  | { readonly type: "lost"; readonly error: HostLost | CommandError }

export interface TurnRequest {
  readonly session: string
  readonly text: string
  /** In place of the run's model. */
  readonly model?: string | undefined
  /** The todo list that a new session starts with, as Markdown. */
  readonly checklist?: string | undefined
}

/** The tools that a session can be opened without. */
export type ToolGroup = "todo" | "shell" | "all"

type Asked<A, Services = never> = Effect.Effect<A, HostLost | CommandError, Services>

export class Agent extends Context.Service<
  Agent,
  {
    /** Starts the server unless it runs. `onStart` is called first, and again with the cause if a start fails. */
    connect<R>(
      onStart: (problem?: string) => Effect.Effect<void, CommandError, R>,
    ): Effect.Effect<void, CommandError, R>
    open(title: string, without: ReadonlyArray<ToolGroup>): Asked<string>
    /** Sends a message. When the scope closes, the session is stopped, and what its commands left running is ended. */
    prompt(request: TurnRequest, emit: (event: AgentEvent) => void): Asked<void, Scope.Scope>
    /** Adds a message to the running turn. */
    tell(request: TurnRequest): Asked<void>
    listOf(session: string): Effect.Effect<Items, CommandError>
    /** Whether the user's rules let the model read or edit this file, or edit it though it is outside the project, unasked. */
    allows(action: "read" | "edit" | "external_directory", path: string): boolean
    /** Returns a session in which the user can go on with this one's work. */
    handOver(session: string): Asked<string>
    /** The command with which the host sets up a new worktree of this project, if it has one. */
    readonly setupCommand: Asked<string | undefined>
  }
>()("opencode-plugin-todo/Agent") {}

/** An error of the provider's, as far as the host has told it. `name` is the host's word for its kind. */
export interface ProviderError {
  readonly message: string
  readonly name?: string | undefined
  readonly status?: number | undefined
  readonly body?: string | undefined
  readonly retryAt?: number | undefined
}

const LIMIT =
  /rate.?limit|usage.?limit|quota|-limit$|limit (?:reached|exceeded)|credit|overloaded|too many requests|provider\.internal/i
const NO_CONNECTION =
  /provider\.(?:transport|connect|timeout)|connect|ECONN|ENOTFOUND|EAI_AGAIN|socket|fetch failed|timed? ?out/i
const WRONG_SETUP =
  /\bauth\b|AuthError|authenticat|unauthori[sz]ed|no-route|api.?key|model.{0,60}(?:not.?found|unavailable|not exist)|(?:unknown|invalid) model/i
const CONTENT =
  /moderation|flagged|content.?(?:filter|policy)|context.?(?:length|window|overflow)|too long|(?:input|prompt) token/i
const RESET = /"resets?_(at|in_seconds)" *: *"?([^",}]+)/

export function classify({ message, name = "", status, body = "", retryAt }: ProviderError): Failure {
  const says = (pattern: RegExp): boolean => pattern.test(name) || pattern.test(message)
  const text = `${status ? `The provider answered ${status}` : "The request to the provider failed"}: ${message.replace(/\.?\s*$/, ".")}`
  const failure = (kind: Failure["kind"]): Failure => ({ kind, message: text, retryAt: retryAt ?? resetIn(body) })
  if (status === 401) return failure("misconfigured")
  if (says(CONTENT) && (status ?? 400) < 429 && !/rate.?limit/i.test(message)) return failure("refused")
  if (says(LIMIT) || (status !== undefined && (status >= 500 || [402, 408, 429].includes(status))))
    return failure("busy")
  if (says(WRONG_SETUP) || status === 403 || status === 404) return failure("misconfigured")
  return failure(status === undefined && says(NO_CONNECTION) ? "unreachable" : "refused")
}

/** Returns the time of a reset that a usage limit names in its answer. */
function resetIn(body: string): number | undefined {
  const [, kind, value = ""] = RESET.exec(body) ?? []
  const time = kind === "in_seconds" ? Date.now() + Number(value) * 1000 : Number(value) * 1000 || Date.parse(value)
  return Number.isFinite(time) ? time : undefined
}

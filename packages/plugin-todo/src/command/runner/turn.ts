// One turn of a session: a start of `opencode run`, and what its events tell. Its exit code says nothing of the work.
import { createInterface } from "node:readline"
import * as Deferred from "effect/Deferred"
import * as Effect from "effect/Effect"
import * as Option from "effect/Option"
import * as Schema from "effect/Schema"
import { oneLine, shorten } from "#core/list/plain"
import { CommandError } from "../error.ts"
import { runProgram } from "../plan/process.ts"
import { watchForCircles } from "./circles.ts"
import type { OpenCode } from "./opencode.ts"

/** Filled in as the events arrive, so that it is true also of a turn that was cut off. */
export interface Session {
  readonly title: string
  id: string | undefined
  tokens: number
  /** The permissions that the host refused, since nobody could be asked. */
  readonly refused: Set<string>
}

const { Finite, Struct, optional } = Schema
const Message = Struct({ message: optional(Schema.String) })
const Tokens = Struct({
  input: Finite,
  output: Finite,
  reasoning: Finite,
  cache: Struct({ read: Finite, write: Finite }),
})
const Call = Struct({
  input: optional(Schema.Unknown),
  output: optional(Schema.Unknown),
  error: optional(Schema.Unknown),
})
const Event = Struct({
  type: Schema.String,
  timestamp: Finite,
  sessionID: optional(Schema.String),
  part: optional(
    Struct({
      tool: optional(Schema.String),
      state: optional(Call),
      reason: optional(Schema.String),
      tokens: optional(Tokens),
    }),
  ),
  error: optional(Struct({ ...Message.fields, name: optional(Schema.String), data: optional(Message) })),
})
const decodeEvent = Schema.decodeUnknownOption(Schema.fromJsonString(Event))

const REFUSAL = /permission requested: (.*?)(; auto-rejecting)?$/
/** Kilo takes a refusal for a failure of the turn. */
const ENDED_BY_REFUSAL = /auto-rejected permission/
const MESSAGE_LENGTH = 300

export interface Turn {
  readonly prompt: string
  /** Milliseconds. */
  readonly limit: number
  onTool(name: string): void
}

/** Why we ended a turn, if the model did not. */
export type Cut = "time" | "circles" | undefined

export const takeTurn = Effect.fnUntraced(function* (
  { name, command, args }: OpenCode,
  session: Session,
  { prompt, limit, onTool }: Turn,
): Effect.fn.Return<Cut, CommandError> {
  const seen = { hasBegun: false, stoppedAt: 0, failedAt: 0, error: "", lastWords: "" }
  const [isCircling, circled] = [watchForCircles(), yield* Deferred.make<"circles">()]
  const onEvent = ({ type, timestamp, sessionID, part, error }: typeof Event.Type): void => {
    session.id ??= sessionID
    if (type === "step_start") seen.hasBegun = true
    if (part?.tool) onTool(part.tool)
    if (part?.state && isCircling([part.tool, part.state])) Deferred.doneUnsafe(circled, Effect.succeed("circles"))
    if (part?.tokens) session.tokens += total(part.tokens)
    if (part?.reason === "stop") seen.stoppedAt = timestamp
    if (error) Object.assign(seen, { failedAt: timestamp, error: error.data?.message ?? error.message ?? error.name })
  }
  const onWarning = (line: string): void => {
    const refused = REFUSAL.exec(line)?.[1]
    if (refused) session.refused.add(shorten(refused, MESSAGE_LENGTH))
    else if (line) seen.lastWords = line
  }

  const exit = yield* runProgram({
    command,
    args: [...args, session.id ? `--session=${session.id}` : `--title=${oneLine(session.title)}`],
    input: prompt,
    limit,
    read: (stdout, stderr) => {
      createInterface({ input: stdout }).on("line", (line) => Option.map(decodeEvent(line), onEvent))
      createInterface({ input: stderr }).on("line", (line) => onWarning(oneLine(line)))
    },
  }).pipe(Effect.raceFirst(Deferred.await(circled)))
  if (typeof exit !== "number") return exit ?? "time"
  // A host goes on from some errors, such as a full context, and still exits with 1. OpenCode 2 prints out of order.
  if (seen.failedAt > 0 ? seen.stoppedAt > seen.failedAt : exit === 0 && seen.hasBegun) return undefined
  const cause = shorten(seen.error || seen.lastWords || `It exited with ${exit}, and gave no answer`, MESSAGE_LENGTH)
  if (ENDED_BY_REFUSAL.test(cause)) return undefined
  const remedy =
    session.tokens === 0
      ? `Check the agent, the credentials and the model, which \`${command} models\` must list. `
      : ""
  return yield* new CommandError({
    message: `${name} failed: ${cause.replace(/\.?$/, ".")} ${remedy}The same command goes on from the open boxes.`,
  })
})

function total({ input, output, reasoning, cache }: typeof Tokens.Type): number {
  return input + output + reasoning + cache.read + cache.write
}

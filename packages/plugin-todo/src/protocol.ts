// What the terminal interface and the server side of the plugin say to each other, which may be on different machines,
// and the names that both adapters share. The entries import this first, so it loads no library.
import type { RunPreview, View } from "#core/host/view"
import type { Options } from "#core/options"
import type { Question, RunRequest, UserAnswer } from "#core/user/actions"
import type { TypedCommand } from "#core/user/controls"

export const ID = "opencode-plugin-todo"

/** Milliseconds that a toast stays. */
export const TOAST = { success: 3000, warning: 15_000 }

/** The values of `OPENCODE_CLIENT` under which a person follows every session. */
export const ATTENDED_CLIENTS = ["app", "desktop", "acp"]

/** The agent of both hosts' plan mode. */
export const PLAN_AGENT = "plan"

export const NAME_TAKEN = `Another plugin has a tool named "todo". It is left alone, and the model keeps its list with todowrite.`

export type { Question, RunRequest }

/** When the server sent a list. An interface compares this with the times of messages, which are by the same clock. */
export interface Timed {
  readonly sentAt: number
}

export interface Answer extends UserAnswer, Timed {
  readonly hud: Options["hud"]
  readonly preview?: RunPreview
}

export type Notice = (View & Timed & { readonly session: string }) | { readonly problem: string }

export function switchedOff(env = process.env): boolean {
  return /^(1|true)$/i.test(env.OPENCODE_TODO_DISABLE?.trim() ?? "")
}

/**
 * Returns what `/todos VERB TEXT` asks of the server. `model` returns the one that is selected in the prompt, and
 * `openQuestion` is the run's question that is on screen.
 */
export function questionFor(
  { verb, text }: TypedCommand,
  { model, openQuestion }: { readonly model?: () => string | undefined; readonly openQuestion: string | undefined },
): Question {
  switch (verb) {
    case "add":
      return { edit: { action: "add", content: text } }
    case "plan":
      return { run: { action: "plan", goal: text.trim(), model: model?.() } }
    case "run":
      return { run: { action: "preview" } }
    case "answer":
      return { run: { action: "answer", text, question: openQuestion } }
    case "stop":
      return { run: { action: "stop" } }
  }
}

const anything = { type: "object" } as const

/** The plugin's RPC on OpenCode 2. The schemas take any object, since `edge/answer.ts` and `gui/view.ts` decode the input. */
export const RPC = {
  id: ID,
  methods: { ask: { input: anything, output: anything }, pill: { input: anything, output: anything } },
  events: { notice: { schema: anything } },
} as const

/**
 * A message on OpenCode 1, which gives plugins no RPC. Its `tui.command.execute` event carries any string to the
 * server's plugins and to every attached interface, and these ignore a command that they do not know.
 */
export type Envelope =
  | { readonly id: string; readonly question: Question }
  | { readonly id: string; readonly answer: Answer }
  | { readonly notice: Notice }

const PREFIX = `${ID}:`

export function seal(envelope: Envelope): { type: "tui.command.execute"; properties: { command: string } } {
  return { type: "tui.command.execute", properties: { command: PREFIX + JSON.stringify(envelope) } }
}

export function unseal(command: string): Envelope | undefined {
  return command.startsWith(PREFIX) ? JSON.parse(command.slice(PREFIX.length)) : undefined
}

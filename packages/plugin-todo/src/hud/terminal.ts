// What the checklist needs from a host's terminal interface. Whatever reads state here is reactive.
import type { Answer, Notice, Question } from "../protocol.ts"
import type { Tone } from "./row.ts"

export interface Choice<Value> {
  readonly title: string
  readonly value: Value
  readonly description?: string
  readonly category?: string
}

export interface Said {
  readonly id: string
  readonly user: boolean
  readonly time: number
  readonly outputTokens: number
}

export interface Terminal {
  ask(question: Question): Promise<Answer>
  listen(handle: (notice: Notice) => void): void

  /** The session on screen. */
  current(): string | undefined
  busy(session: string): boolean
  /** The first message under a staged undo. */
  undone(session: string): string | undefined
  timeOf(session: string, message: string): Promise<number>
  /** The newest messages, oldest first. */
  messages(session: string): ReadonlyArray<Said>
  subagents(session: string): ReadonlyArray<{ readonly id: string; readonly title: string }>

  /** Whether the list is shown. The host remembers it. */
  open(): boolean
  setOpen(open: boolean): void
  /** The toggle's key, as the host writes it. */
  key(): string | undefined
  color(tone: Tone): unknown

  select<Value>(title: string, choices: ReadonlyArray<Choice<Value>>): Promise<Value | undefined>
  prompt(title: string, value: string): Promise<string | undefined>
  alert(title: string, message: string): void
  toast(message: string, variant: "success" | "warning"): void
  /** False if the terminal takes no clipboard writes. */
  copy(text: string): boolean
}

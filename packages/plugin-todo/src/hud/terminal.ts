// What the checklist needs from a host's terminal interface. Whatever reads state here is reactive.
import type { Answer, Notice, Question } from "../protocol.ts"
import type { Keyboard } from "./keyboard.ts"
import type { Tone } from "./row.ts"

export type Color = Tone | "dialog" | "selection" | "selectedText"

/** A prompt or a reply. */
export interface Message {
  readonly id: string
  readonly user: boolean
  readonly time: number
  readonly outputTokens: number
}

export interface SelectedModel {
  readonly providerID: string
  readonly modelID: string
  readonly variant?: string | undefined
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
  messages(session: string): ReadonlyArray<Message>
  /** Those that are running. */
  subagents(session: string): ReadonlyArray<{ readonly id: string; readonly title: string }>
  /** An untitled session in this project. Gives its id. */
  createSession(): Promise<string>
  goTo(session: string): void
  /** The model that is selected in the prompt, as "provider/model#variant". */
  model(): string | undefined

  /** Whether the list is shown. The host remembers it. */
  open(): boolean
  setOpen(open: boolean): void
  /** The toggle's key, as the host writes it. */
  key(): string | undefined
  color(name: Color): unknown

  readonly keyboard: Keyboard
  /** Shows the host's large dialog. `onClose` is called however it goes away. */
  showDialog(render: () => unknown, onClose: () => void): void
  closeDialog(): void
  alert(title: string, message: string): void
  toast(message: string, variant: "success" | "warning"): void
  /** False if the terminal takes no clipboard writes. */
  copy(text: string): boolean
}

export function modelName(selected: SelectedModel | undefined): string | undefined {
  return selected && `${selected.providerID}/${selected.modelID}${selected.variant ? `#${selected.variant}` : ""}`
}

// What the checklist needs from a host's terminal interface. Whatever reads state here is reactive.
import type { Answer, Notice, Question } from "../protocol.ts"
import type { Tone } from "./row.ts"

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
  /** The session's subagents that are running. */
  subagents(session: string): ReadonlyArray<{ readonly id: string; readonly title: string }>
  /** Creates an untitled session in this project, and returns its id. */
  createSession(): Promise<string>
  goTo(session: string): void
  /** The model that is selected in the prompt, as "provider/model#variant". */
  model(): string | undefined

  /** Whether the list is shown. The host remembers it. */
  open(): boolean
  setOpen(open: boolean): void
  /** The toggle's key, as the host writes it. */
  key(): string | undefined
  colors(): Record<Tone | "dialog" | "selection" | "selectedText", unknown>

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

/** `text` is a typed character, and `key` any other key, such as "return", "shift+up" or "ctrl+c". */
export type Stroke =
  { readonly kind: "text" | "paste"; readonly text: string } | { readonly kind: "key"; readonly name: string }

/** The little that we use of the text field that has the focus. */
interface TextField {
  readonly plainText: string
  insertText(text: string): void
  clear(): void
}

interface Keyboard {
  /** `take` returns true to keep a stroke from the host, and can hand it over later with `passOn`. Returns a way to stop. */
  intercept(take: (stroke: Stroke, passOn: () => void) => boolean): () => void
  focusedField(): TextField | undefined
}

type InputEvent = Pick<Event, "preventDefault" | "stopPropagation">

interface KeyEvent {
  readonly name: string
  readonly sequence: string
  readonly ctrl: boolean
  readonly meta: boolean
  readonly shift: boolean
  readonly super?: boolean
}

interface Renderer {
  readonly currentFocusedEditor: TextField | null
  readonly keyInput: {
    prependListener(event: "keypress" | "paste", listener: (event: never) => void): void
    off(event: "keypress" | "paste", listener: (event: never) => void): void
    processParsedKey(key: KeyEvent): void
    processPaste(bytes: Uint8Array): void
  }
}

/** Takes keys and pastes from OpenTUI, on which both hosts run. Neither host's own key layers can take arbitrary text. */
export function keyboardOf(renderer: Renderer): Keyboard {
  const { keyInput } = renderer
  return {
    focusedField: () => renderer.currentFocusedEditor ?? undefined,
    intercept: (take) => {
      const offer = (event: InputEvent, stroke: Stroke, passOn: () => void): void => {
        if (!take(stroke, passOn)) return
        event.preventDefault()
        event.stopPropagation()
      }
      const onKey = (event: InputEvent & KeyEvent): void =>
        offer(event, strokeOf(event), () => keyInput.processParsedKey(event))
      const onPaste = (event: InputEvent & { readonly bytes: Uint8Array }): void => {
        const text = new TextDecoder().decode(event.bytes).replace(/\r\n?/g, "\n")
        offer(event, { kind: "paste", text }, () => keyInput.processPaste(event.bytes))
      }
      keyInput.prependListener("keypress", onKey)
      keyInput.prependListener("paste", onPaste)
      return () => {
        keyInput.off("keypress", onKey)
        keyInput.off("paste", onPaste)
      }
    },
  }
}

export function strokeOf(event: KeyEvent): Stroke {
  const { name, sequence, ctrl, meta, shift } = event
  if (name === "escape") return { kind: "key", name }
  const text = name === "space" ? " " : sequence
  if (!ctrl && !meta && !event.super && /^\P{Cc}+$/u.test(text)) return { kind: "text", text }
  const key = ["enter", "kpenter", "linefeed"].includes(name) ? "return" : name
  return { kind: "key", name: `${ctrl ? "ctrl+" : ""}${meta ? "alt+" : ""}${shift ? "shift+" : ""}${key}` }
}

// Keys and pastes, taken from OpenTUI before the host sees them. Both hosts run on it, and neither host's own key layers
// can take whatever is typed.

/** `text` is a typed character, and `key` any other key, such as "return", "shift+up" or "ctrl+c". */
export type Stroke =
  { readonly kind: "text" | "paste"; readonly text: string } | { readonly kind: "key"; readonly name: string }

/** The little that we use of the text field that has the focus. */
export interface TextField {
  readonly plainText: string
  insertText(text: string): void
  clear(): void
}

export interface Keyboard {
  /** `take` gives true to keep a stroke from the host. It can hand it over later with `passOn`. Gives a way to stop. */
  intercept(take: (stroke: Stroke, passOn: () => void) => boolean): () => void
  focusedField(): TextField | undefined
}

interface Event {
  preventDefault(): void
  stopPropagation(): void
}

export interface KeyEvent {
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

export function keyboardOf(renderer: Renderer): Keyboard {
  const { keyInput } = renderer
  return {
    focusedField: () => renderer.currentFocusedEditor ?? undefined,
    intercept: (take) => {
      const offer = (event: Event, stroke: Stroke, passOn: () => void): void => {
        if (!take(stroke, passOn)) return
        event.preventDefault()
        event.stopPropagation()
      }
      const onKey = (event: Event & KeyEvent): void =>
        offer(event, strokeOf(event), () => keyInput.processParsedKey(event))
      const onPaste = (event: Event & { readonly bytes: Uint8Array }): void => {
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

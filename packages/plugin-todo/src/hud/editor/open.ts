// `/todos`: puts the editor in the host's dialog, and gives it the keyboard and the mouse.
import { oneLine } from "#core/list/plain"
import type { Hud } from "../hud.ts"
import { line } from "../mount.ts"
import {
  createEffect,
  createMemo,
  createSignal,
  element,
  indexArray,
  type Node,
  untrack,
  useTerminalDimensions,
} from "../runtime.ts"
import type { Stroke } from "../terminal.ts"
import { Editor, type EditorState, type Proposal } from "./editor.ts"
import { click, press } from "./keys.ts"
import { layoutEditor } from "./layout.ts"

/** The width of both hosts' large dialog. */
const DIALOG_WIDTH = 88
const PADDING = 2
/** Milliseconds in which a host gives the focus back to its prompt. */
const REFOCUS = 20

export function openEditor(hud: Hud, { firstKey, proposal }: { firstKey?: string; proposal?: Proposal } = {}): void {
  const { terminal } = hud
  let isShown = true

  const show = (next: EditorState): void => {
    // Keys that were waiting when the dialog was dismissed still take effect, and a refusal must still be seen.
    const isNewWarning = next.message?.tone === "warning" && next.message !== untrack(state).message
    if (!isShown && isNewWarning) terminal.toast(oneLine(next.message.text), "warning")
    setState(next)
  }
  const close = (): void => {
    if (!isShown) return
    isShown = false
    terminal.closeDialog()
    setTimeout(() => {
      releaseKeyboard()
      editor.passOnTheRest()
    }, REFOCUS)
  }
  const onDismissed = (): void => {
    if (isShown) releaseKeyboard()
    isShown = false
  }

  const session = terminal.current()
  const editor = new Editor({ ...terminal, ask: hud.ask, show, close }, session, hud.view(session))
  const [state, setState] = createSignal(editor.state)
  const releaseKeyboard = terminal.keyboard.intercept((stroke, passOn) => {
    // ctrl+c does not wait its turn, so that a silent server cannot trap the user.
    if (stroke.kind === "key" && stroke.name === "ctrl+c" && isShown) terminal.closeDialog()
    else enqueueStroke(editor, stroke, passOn)
    return true
  })
  terminal.showDialog(() => untrack(() => panel(hud, editor, state)), onDismissed)
  void editor.enqueue(() => (proposal ? editor.showPage(proposal) : editor.refresh()))
  if (firstKey) enqueueStroke(editor, { kind: "text", text: firstKey })
}

function enqueueStroke(editor: Editor, stroke: Stroke, passOn?: () => void): void {
  const time = performance.now()
  void editor.enqueue(() => press(editor, stroke, time), passOn)
}

/** The rows left free above and below the editor. */
function marginOf(screenHeight: number): number {
  return Math.max(0, Math.floor((screenHeight - 18) / 4))
}

function panel(hud: Hud, editor: Editor, state: () => EditorState): Node {
  const { terminal } = hud
  const view = createMemo(() => hud.view(terminal.current()))
  createEffect(() => {
    const next = view()
    if (untrack(terminal.current) === editor.session) untrack(() => editor.follow(next))
  })
  const screen = useTerminalDimensions()
  const lines = createMemo(() => {
    const { width, height } = screen()
    editor.size = { width: Math.min(DIALOG_WIDTH, width - 2) - 2 * PADDING, height: height - 2 * marginOf(height) - 2 }
    return layoutEditor(state(), editor.size)
  })
  return element(
    "box",
    {
      paddingX: PADDING,
      paddingY: 1,
      flexShrink: 0,
      // A host begins its dialog a quarter of the way down, which leaves a small terminal too few rows.
      get marginTop(): number {
        return marginOf(screen().height) - screen().height / 4 - 1
      },
      get backgroundColor(): unknown {
        return terminal.colors().dialog
      },
      onMouseScroll: ({ scroll }: { readonly scroll?: { readonly direction: string } }) => {
        if (scroll?.direction === "up" || scroll?.direction === "down")
          enqueueStroke(editor, { kind: "key", name: scroll.direction })
      },
    },
    createMemo(
      indexArray(lines, (one) =>
        line(hud, () => one().row, {
          onMouseUp: () => {
            const { target } = one()
            if (target !== undefined) void editor.enqueue(() => click(editor, target))
          },
        }),
      ),
    ),
  )
}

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
import { Editor } from "./editor.ts"
import { lastTop, layoutEditor, type Size } from "./layout.ts"
import { Requests } from "./requests.ts"
import { initial, type Mode, type State } from "./state.ts"

/** The width of both hosts' large dialog. */
const DIALOG_WIDTH = 88
const PADDING = 2
/** Milliseconds in which a host gives the focus back to its prompt. */
const REFOCUS = 20

export function openEditor(hud: Hud, { firstKey, mode }: { firstKey?: string; mode?: Mode } = {}): void {
  const { terminal } = hud
  const requests = new Requests({ ...terminal, ask: hud.ask }, terminal.current())
  const view = hud.view(requests.session)
  const [state, setState] = createSignal(initial(view))
  let size: Size = { width: 0, height: 0 }
  let isShown = true

  const editor: Editor = new Editor(view, requests, {
    show: (next) => {
      // Keys that were waiting when the dialog was dismissed still take effect, and a refusal must still be seen.
      const isNewWarning = next.message?.tone === "warning" && next.message !== untrack(state).message
      if (!isShown && isNewWarning) terminal.toast(oneLine(next.message.text), "warning")
      setState(next)
    },
    lastTop: (current) => lastTop(current, size),
    close: () => {
      if (!isShown) return
      isShown = false
      terminal.closeDialog()
      setTimeout(() => {
        releaseKeyboard()
        editor.passOnTheRest()
      }, REFOCUS)
    },
  })

  const releaseKeyboard = terminal.keyboard.intercept((stroke, passOn) => {
    // This one does not wait its turn, so that a silent server cannot trap the user.
    if (stroke.kind === "key" && stroke.name === "ctrl+c" && isShown) terminal.closeDialog()
    else void editor.take({ ...stroke, time: performance.now() }, passOn)
    return true
  })

  terminal.showDialog(
    () => {
      const screen = useTerminalDimensions()
      const room = createMemo(() => {
        const { width, height } = screen()
        size = { width: Math.min(DIALOG_WIDTH, width - 2) - 2 * PADDING, height: height - 2 * marginOf(height) - 2 }
        return size
      })
      const followed = createMemo(() => hud.view(terminal.current()))
      createEffect(() => {
        const next = followed()
        if (untrack(terminal.current) === requests.session) untrack(() => editor.follow(next))
      })
      return untrack(() => panel(hud, editor, state, room, () => screen().height))
    },
    () => {
      if (isShown) releaseKeyboard()
      isShown = false
    },
  )
  void editor.start(mode)
  if (firstKey) void editor.take({ kind: "text", text: firstKey, time: performance.now() })
}

/** The rows left free above and below the editor. */
function marginOf(screenHeight: number): number {
  return Math.max(0, Math.floor((screenHeight - 18) / 4))
}

function panel(hud: Hud, editor: Editor, state: () => State, room: () => Size, screenHeight: () => number): Node {
  const lines = createMemo(() => layoutEditor(state(), room()))
  return element(
    "box",
    {
      paddingX: PADDING,
      paddingY: 1,
      flexShrink: 0,
      // A host begins its dialog a quarter of the way down, which leaves a small terminal too few rows.
      get marginTop(): number {
        return marginOf(screenHeight()) - screenHeight() / 4 - 1
      },
      get backgroundColor(): unknown {
        return hud.terminal.color("dialog")
      },
      onMouseScroll: ({ scroll }: { readonly scroll?: { readonly direction: string } }) => {
        if (scroll?.direction === "up" || scroll?.direction === "down")
          void editor.take({ kind: "key", name: scroll.direction, time: performance.now() })
      },
    },
    createMemo(
      indexArray(lines, (one) =>
        line(hud, () => one().row, {
          onMouseUp: () => {
            const { on } = one()
            if (on !== undefined) void editor.take({ kind: "click", on })
          },
        }),
      ),
    ),
  )
}

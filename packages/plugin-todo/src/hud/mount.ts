// The checklist's rows as OpenTUI elements, which the adapters put into the hosts' slots.
import type { Hud } from "./hud.ts"
import { hasChecklist, layout } from "./layout.ts"
import { muted, plain, type Row, type Span } from "./row.ts"
import {
  createMemo,
  createSignal,
  createStableMemo,
  element,
  indexArray,
  type Node,
  useTerminalDimensions,
} from "./runtime.ts"

const INDENT = 3
/** The width of both hosts' prompt on their home screen. */
const HOME_WIDTH = 75

export function checklist(hud: Hud): Node {
  const terminal = useTerminalDimensions()
  const [width, setWidth] = createSignal(0)
  const rows = createMemo((): ReadonlyArray<Row> => {
    const scene = hud.scene()
    const options = hud.options()
    if (!scene || !options || width() === 0) return []
    return layout(scene, { width: width() - INDENT, height: terminal().height, rows: options.rows })
  })
  return element(
    "box",
    {
      width: "100%",
      flexShrink: 0,
      paddingLeft: INDENT,
      onSizeChange(this: Node): void {
        // Not during the layout pass that reports the size.
        queueMicrotask(() => setWidth(this.width))
      },
    },
    createMemo(indexArray(rows, (row, position) => line(hud, row, position === 0 ? { onMouseUp: hud.toggle } : {}))),
  )
}

/** Before the first prompt there is no list, and at most the line that offers one to resume. */
export function homeLine(hud: Hud): Node {
  return element("box", { width: "100%", maxWidth: HOME_WIDTH, alignSelf: "center", flexShrink: 0 }, checklist(hud))
}

export function hint(hud: Hud): Node {
  const row = createMemo((): Row => {
    const scene = hud.scene()
    const key = hud.terminal.key()
    if (!scene?.turn || !key || !hasChecklist(scene)) return []
    return [plain(key), muted(scene.open ? " hide todos" : " show todos")]
  })
  return line(hud, row, {
    get visible(): boolean {
      return row().length > 0
    },
  })
}

/** A line is redrawn only when it has changed. */
export function line(hud: Hud, row: () => Row, properties: object): Node {
  const spans = createStableMemo(row)
  const span = ({ text, tone, bold, strike, selected }: Span): Node => {
    const theme = hud.terminal.colors()
    const colors = selected ? { fg: theme.selectedText, bg: theme.selection } : { fg: theme[tone] }
    return element("span", { style: { ...colors, bold, strikethrough: strike } }, text)
  }
  return element(
    "text",
    // Not a spread, which would turn the getters into fixed values.
    Object.assign(properties, { height: 1, flexShrink: 0, wrapMode: "none", selectable: false }),
    () => spans().map(span),
  )
}

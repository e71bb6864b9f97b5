// Rows on the screen.
import type { Hud } from "./hud.ts"
import { hasTasks, layout } from "./layout.ts"
import type { Row, Span } from "./row.ts"
import { createMemo, createSignal, element, indexArray, type Node, useTerminalDimensions } from "./runtime.ts"

const INDENT = 3

export function checklist(hud: Hud): Node {
  const terminal = useTerminalDimensions()
  const [width, setWidth] = createSignal(0)
  const rows = createMemo((): ReadonlyArray<Row> => {
    const scene = hud.scene()
    const options = hud.options()
    if (!scene || !options || width() === 0) return []
    return layout(scene, {
      width: width() - INDENT,
      height: terminal().height,
      rows: options.rows,
    })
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

export function hint(hud: Hud): Node {
  const row = createMemo((): Row => {
    const scene = hud.scene()
    const key = hud.terminal.key()
    if (!scene?.turn || !key || !hasTasks(scene)) return []
    return [
      { text: key, tone: "text" },
      { text: scene.open ? " hide tasks" : " show tasks", tone: "muted" },
    ]
  })
  return line(hud, row, {
    get visible(): boolean {
      return row().length > 0
    },
  })
}

/** A line is redrawn only when it has changed. */
function line(hud: Hud, row: () => Row, properties: object): Node {
  const spans = createMemo(row, [], { equals: Bun.deepEquals })
  const span = ({ text, tone, bold, strike }: Span): Node =>
    element("span", { style: { fg: hud.terminal.color(tone), bold, strikethrough: strike } }, text)
  return element(
    "text",
    Object.assign(properties, { height: 1, flexShrink: 0, wrapMode: "none", selectable: false }),
    () => spans().map(span),
  )
}

// The keys, as the editor shows them.
import { isInFile } from "#core/list/linked"
import { cells, muted, plain, type Row } from "../row.ts"
import { type State, selected } from "./state.ts"

export type Labelled = ReadonlyArray<readonly [label: string, text: string]>

const ALL_KEYS: Labelled = [
  ["↑ ↓ k j", "Select an item. Also page up, page down, home (g) and end (G)"],
  ["0-9", "Go to the item with that number"],
  ["/", "Find an item by its text. With no text, find the next"],
  ["space s b x", "Mark it done, started, blocked or cancelled. Again: take that back"],
  ["K J", "Move it up or down. Also shift+↑ and shift+↓"],
  ["tab", "Make it a sub-step of the item above. shift+tab: the reverse"],
  ["d", "Delete it"],
  ["e n", "Reword it (also enter), or edit its note"],
  ["v", "Set the command that must pass before the model can close it"],
  ["i", "Read all of its note, check and record"],
  ["a A", "Add items below it, or at the end. Pasted lines become items"],
  ["u", "Undo your last edit"],
  ["y", "Review and accept what changed in the linked file while the model was at work"],
  ["r l", "Resume a list, or link a file"],
  ["m", "More: continue in a new session, set aside, export, copy"],
  ["esc q", "Close"],
]

const ON_LIST = [
  "space done",
  "s start",
  "b block",
  "x cancel",
  "d delete",
  "K/J move",
  "tab indent",
  "a add",
  "e reword",
  "n note",
  "v verify",
  "u undo",
  "0-9 go to",
  "m more",
  "? keys",
]

/** Whether the key that begins this label would be refused. Only a linked file can move its boxes, or delete one that it still has. */
function isRefused(state: State, label: string): boolean {
  const item = selected(state)
  if (!item || !isInFile(item)) return false
  const [key = ""] = label.split(/[ /]/)
  return key === "d" ? !item.unaccepted?.missing : key === "K" || key === "tab"
}

export function allKeys(state: State): Labelled {
  return ALL_KEYS.filter(([label]) => !isRefused(state, label))
}

function hints(state: State): ReadonlyArray<string> {
  const { mode, view } = state
  switch (mode.kind) {
    case "list": {
      if (view.list.length === 0) return ["a add", "r resume a list", "l link a file", "u undo"]
      const accept = view.list.some((item) => item.unaccepted) ? ["y accept the file"] : []
      return [...accept, ...ON_LIST.filter((hint) => !isRefused(state, hint))]
    }
    case "reading":
      return ["↑↓ scroll", "esc back"]
    case "picking":
      return ["↑↓ select", "enter pick", "esc back"]
    case "typing":
      if (mode.purpose === "add") return ["enter add", "esc done"]
      return [mode.purpose === "search" ? "enter find" : "enter save", "ctrl+u clear", "esc back"]
  }
}

export function hintRows(state: State, width: number): ReadonlyArray<Row> {
  const rows: Array<Row> = []
  for (const hint of hints(state)) {
    const space = hint.indexOf(" ")
    const spans = [plain(hint.slice(0, space)), muted(hint.slice(space))]
    const longer = [...(rows.at(-1) ?? []), muted("  "), ...spans]
    if (rows.length > 0 && cells(longer) <= width) rows[rows.length - 1] = longer
    else rows.push(spans)
  }
  return rows
}

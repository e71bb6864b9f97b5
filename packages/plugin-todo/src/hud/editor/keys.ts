// What each key does in the editor. The keys that the desktop app has too are in `user/controls.ts` of core.
import { checksOfItem } from "#core/list/fields"
import type { Item } from "#core/list/item"
import { comparable, oneLine } from "#core/list/plain"
import { asOneLine } from "#core/list/progress"
import { CONTROLS, targetOf } from "#core/user/controls"
import type { UserEdit } from "#core/user/edit"
import type { Stroke } from "../terminal.ts"
import { type Done, type Editor, type Page, type Picking, type Proposal, selected, type Typing } from "./editor.ts"
import { textOf, typeInto } from "./field.ts"
import { lastTop } from "./layout.ts"
import { matching, showChangesToAccept, showFilesToLink, showListsToResume, showMenu } from "./menus.ts"

/** Digits that follow each other within this many milliseconds make one number. */
const DIGIT_GAP = 1000

/** `time` is when the key was typed, which may be long before its turn comes. */
export function press(editor: Editor, stroke: Stroke, time: number): Done {
  const { mode } = editor.state
  if (mode.kind === "typing") return whileTyping(editor, mode, stroke)
  if (mode.kind === "picking") return whilePicking(editor, mode, stroke)
  const key = stroke.kind === "key" ? stroke.name : stroke.kind === "text" ? stroke.text : ""
  if (mode.kind === "reading") return whileReading(editor, mode, key)
  if (/^\d$/.test(key)) return onDigit(editor, key, time)
  if (stroke.kind !== "paste") return inList(editor, key)
  editor.set({ digits: undefined })
  if (stroke.text.trim()) return add(editor, stroke.text, editor.state.cursor)
}

/** `target` is an item's number, or a choice's position. */
export function click(editor: Editor, target: number): Done {
  const { mode } = editor.state
  if (mode.kind === "picking") return pick(editor, mode, target)
  if (mode.kind === "list") editor.set({ cursor: target, digits: undefined })
}

function inList(editor: Editor, key: string): Done {
  const { view, cursor, digits } = editor.state
  editor.set({ digits: undefined })
  const { distance, onList } = CONTROLS[key] ?? {}
  if (onList) return editor.edit(onList)
  if (distance) {
    const position = view.list.findIndex(({ number }) => number === cursor) + distance
    return editor.set({ cursor: view.list[clamp(position, view.list.length - 1)]?.number })
  }
  switch (key) {
    case "escape":
    case "q":
      return editor.close()
    case "a":
      return askForItems(editor, cursor)
    case "A":
      return askForItems(editor, undefined)
    case "/":
      return askForSearch(editor, "")
    case "m":
      return showMenu(editor)
    case "y":
      return showChangesToAccept(editor)
    case "r":
      return showListsToResume(editor)
    case "l":
      return showFilesToLink(editor)
    case "?":
      return editor.showPage("keys")
  }
  // The key was meant for the number just typed, which no item has.
  if (digits && !digits.found) return editor.say(`There is no item ${digits.text}.`, "warning")
  const item = selected(editor.state)
  if (item) return onItem(editor, item, key)
}

function onItem(editor: Editor, item: Item, key: string): Done {
  const target = targetOf(item)
  const action = CONTROLS[key]?.onItem
  if (action) return editor.edit({ ...action, ...target })
  const editText = (label: string, initial: string, toEdit: (text: string) => UserEdit | undefined): void =>
    editor.showField(`${label} ${item.number}`, initial, async (text) => {
      const edit = text !== initial && toEdit(text.trim())
      if (edit) await editor.edit(edit)
    })
  switch (key) {
    case "e":
    case "return":
      return editText("Reword", item.content, (content) =>
        content ? { action: "reword", ...target, content } : undefined,
      )
    case "n":
      return editText("Note on", item.note ?? "", (note) => ({ action: "note", ...target, note }))
    case "v": {
      const label = "Command that must pass before the model can close"
      return editText(label, asOneLine(checksOfItem(item)), (command) => ({ action: "verify", ...target, command }))
    }
    case "i":
      return editor.showPage("details")
  }
}

function onDigit(editor: Editor, digit: string, time: number): void {
  const { view, digits } = editor.state
  const text = digits && time - digits.time < DIGIT_GAP ? digits.text + digit : digit
  const found = view.list.some(({ number }) => number === Number(text))
  editor.set({ digits: { text, time, found } })
  if (found) editor.set({ cursor: Number(text), message: undefined })
  else editor.say(`There is no item ${text}.`, "warning")
}

/** The field stays open for the next item, which goes below the one just added. */
function askForItems(editor: Editor, below: number | undefined): void {
  const submit = async (content: string): Promise<void> => {
    if (!content.trim()) return
    askForItems(editor, below)
    await add(editor, content, below)
    askForItems(editor, editor.state.cursor)
  }
  editor.showField(below === undefined ? "New item" : `New item below ${below}`, "", submit, ["enter add", "esc done"])
}

function add(editor: Editor, content: string, below: number | undefined): Done {
  return editor.edit({ action: "add", content, ...(below !== undefined && { below }) })
}

function askForSearch(editor: Editor, initial: string): void {
  const submit = (text: string): Done => search(editor, text.trim() || (editor.state.lastSearch ?? ""))
  editor.showField("Find", initial, submit, ["enter find", "ctrl+u clear", "esc back"])
}

/** Goes to the next item that holds the text, and round to the top. */
function search(editor: Editor, text: string): Done {
  const { view, cursor } = editor.state
  const next = view.list.findIndex(({ number }) => number === cursor) + 1
  const found = [...view.list.slice(next), ...view.list.slice(0, next)].find(({ content, note = "" }) =>
    comparable(`${content} ${note}`).includes(comparable(text)),
  )
  if (found) return editor.set({ cursor: found.number, lastSearch: text })
  // The keys that follow were meant for the item that was not found, so they go to the field and not to the list.
  askForSearch(editor, text)
  editor.say(`No item holds "${oneLine(text)}".`, "warning")
}

function whileTyping(editor: Editor, mode: Typing, stroke: Stroke): Done {
  const key = stroke.kind === "key" ? stroke.name : ""
  if (key === "escape") return editor.showList()
  if (key !== "return") return editor.set({ mode: { ...mode, field: typeInto(mode.field, stroke) } })
  editor.showList()
  return mode.submit(textOf(mode.field))
}

function whilePicking(editor: Editor, mode: Picking, stroke: Stroke): Done {
  const key = stroke.kind === "key" ? stroke.name : ""
  if (key === "escape") return editor.showList()
  if (key === "return") return pick(editor, mode, mode.position)
  const distance = CONTROLS[key]?.distance
  if (distance) editor.set({ mode: { ...mode, position: clamp(mode.position + distance, matching(mode).length - 1) } })
  else editor.set({ mode: { ...mode, filter: typeInto(mode.filter, stroke), position: 0 } })
}

function pick(editor: Editor, mode: Picking, position: number): Done {
  const choice = matching(mode)[position]
  if (!choice) return
  editor.showList()
  return choice.pick?.()
}

function whileReading(editor: Editor, mode: Page, key: string): Done {
  const end = lastTop(editor.state, mode, editor.size)
  const distance = CONTROLS[key]?.distance
  if (distance) return editor.set({ mode: { ...mode, top: clamp(mode.top + distance, end) } })
  if (typeof mode.page === "string") return editor.showList()
  if (["escape", "n", "q"].includes(key)) return editor.close()
  if (key !== "y") return
  if (mode.top < end) return editor.say("There are more commands below. Scroll to the end first.", "warning")
  return startRun(editor, mode.page)
}

async function startRun(editor: Editor, { file, commands, model }: Proposal): Promise<void> {
  await editor.leaveHome()
  await editor.ask({ run: { action: "start", file, commands, model } })
  editor.close()
}

const clamp = (value: number, most: number): number => Math.max(0, Math.min(value, most))

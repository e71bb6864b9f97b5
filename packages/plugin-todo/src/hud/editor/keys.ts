// What each key does: a pure function from a state and an input to the next state, and perhaps a request. The keys
// that the desktop app has too are in `user/controls.ts` of core.
import { checksOfItem } from "#core/list/fields"
import type { Item } from "#core/list/item"
import { comparable, oneLine } from "#core/list/plain"
import { CONTROLS, targetOf } from "#core/user/controls"
import type { UserEdit } from "#core/user/edit"
import type { Stroke } from "../keyboard.ts"
import { confirmAccept, listActions, matching } from "./choices.ts"
import { fieldOf, textOf, typeInto } from "./field.ts"
import {
  type Input,
  LIST,
  type Mode,
  type Picking,
  type State,
  type Step,
  say,
  selected,
  type Typing,
} from "./state.ts"

/** Digits that follow each other within this many milliseconds make one number. */
const DIGIT_GAP = 1000

const TEXTS = new Map<string, "reword" | "note" | "verify">([
  ["e", "reword"],
  ["return", "reword"],
  ["n", "note"],
  ["v", "verify"],
])

/** `lastTop` is how far the page that is being read can scroll. */
export function press(state: State, input: Input, lastTop = 0): Step {
  const { mode } = state
  if (mode.kind === "picking") return whilePicking(state, mode, input)
  if (input.kind === "click")
    return { state: mode.kind === "list" ? { ...state, cursor: input.on, digits: undefined } : state }
  if (mode.kind === "typing") return whileTyping(state, mode, input)
  if (mode.kind === "list") return inList(state, input)
  const distance = CONTROLS[nameOf(input)]?.distance
  return switchTo(state, distance ? { ...mode, top: clamp(mode.top + distance, lastTop) } : LIST)
}

function inList(before: State, stroke: Stroke & { readonly time: number }): Step {
  const key = nameOf(stroke)
  if (/^\d$/.test(key)) return { state: withDigit(before, key, stroke.time) }
  const state = { ...before, digits: undefined }
  const { list } = state.view
  const item = selected(state)
  if (stroke.kind === "paste")
    return stroke.text.trim() === "" ? { state } : edit(state, adding(stroke.text, item?.number))
  const { distance, onList } = CONTROLS[key] ?? {}
  if (onList) return edit(state, onList)
  if (distance) {
    const position = clamp(list.indexOf(item as Item) + distance, list.length - 1)
    return { state: { ...state, cursor: list[position]?.number } }
  }
  switch (key) {
    case "escape":
    case "q":
      return { state, request: { kind: "close" } }
    case "a":
    case "A":
      return switchTo(state, {
        kind: "typing",
        purpose: "add",
        field: fieldOf(),
        below: key === "a" ? item?.number : undefined,
      })
    case "/":
      return switchTo(state, { kind: "typing", purpose: "search", field: fieldOf() })
    case "m":
      return switchTo(state, listActions(state.view))
    case "y":
      return list.some((one) => one.unaccepted) ? switchTo(state, confirmAccept(list)) : { state }
    case "r":
      return { state, request: { kind: "find", find: "offers" } }
    case "l":
      return { state, request: { kind: "find", find: "checklists" } }
    case "?":
      return switchTo(state, { kind: "reading", page: "keys", top: 0 })
  }
  // The key was meant for the number just typed, which no item has.
  if (before.digits && !before.digits.found) return { state: noSuchItem(state, before.digits.text) }
  return item ? onItem(state, item, key) : { state }
}

function onItem(state: State, item: Item, key: string): Step {
  const target = targetOf(item)
  const action = CONTROLS[key]?.onItem
  if (action) return edit(state, { ...action, ...target })
  if (key === "i") return switchTo(state, { kind: "reading", page: "details", top: 0 })
  const purpose = TEXTS.get(key)
  if (!purpose) return { state }
  const initial = { reword: item.content, note: item.note, verify: checksOfItem(item).join(" && ") }[purpose] ?? ""
  return switchTo(state, { kind: "typing", purpose, target, initial, field: fieldOf(initial) })
}

function withDigit(state: State, digit: string, time: number): State {
  const text = state.digits && time - state.digits.time < DIGIT_GAP ? state.digits.text + digit : digit
  const item = state.view.list.find(({ number }) => number === Number(text))
  const typed = { ...state, digits: { text, time, found: item !== undefined } }
  return item ? { ...typed, cursor: item.number, message: undefined } : noSuchItem(typed, text)
}

function whileTyping(state: State, mode: Typing, stroke: Stroke): Step {
  const key = stroke.kind === "key" ? stroke.name : undefined
  if (key === "escape") return switchTo(state, LIST)
  if (key !== "return") return switchTo(state, { ...mode, field: typeInto(mode.field, stroke) })
  const typed = textOf(mode.field)
  const text = typed.trim()
  const done = { ...state, mode: LIST }
  if ("initial" in mode && typed === mode.initial) return { state: done }
  switch (mode.purpose) {
    case "note":
      return edit(done, { action: "note", ...mode.target, note: text })
    case "verify":
      return edit(done, { action: "verify", ...mode.target, command: text })
    case "search":
      return { state: search(done, text || (state.lastSearch ?? "")) }
    case "reword":
      return text ? edit(done, { action: "reword", ...mode.target, content: text }) : { state: done }
    case "export":
      return { state: done, request: text ? { kind: "export", file: text, overwrite: false } : undefined }
    case "add":
      // The field stays open for the next item.
      return text ? edit({ ...state, mode: { ...mode, field: fieldOf() } }, adding(typed, mode.below)) : { state: done }
  }
}

function whilePicking(state: State, mode: Picking, input: Input): Step {
  const choices = matching(mode)
  const pick = (position: number): Step => {
    const choice = choices[position]
    return choice ? { state: { ...state, mode: choice.mode ?? LIST }, request: choice.request } : { state }
  }
  if (input.kind === "click") return pick(input.on)
  const key = input.kind === "key" ? input.name : ""
  if (key === "escape") return switchTo(state, LIST)
  if (key === "return") return pick(mode.position)
  const distance = CONTROLS[key]?.distance
  if (distance) return switchTo(state, { ...mode, position: clamp(mode.position + distance, choices.length - 1) })
  return switchTo(state, { ...mode, filter: typeInto(mode.filter, input), position: 0 })
}

/** Goes to the next item that holds the text, and round to the top. */
function search(state: State, text: string): State {
  const { list } = state.view
  const next = list.indexOf(selected(state) as Item) + 1
  const found = [...list.slice(next), ...list.slice(0, next)].find(({ content, note = "" }) =>
    comparable(`${content} ${note}`).includes(comparable(text)),
  )
  if (found) return { ...state, cursor: found.number, lastSearch: text }
  // What follows was meant for the item that was not found, so it must not reach the list.
  return say(
    { ...state, mode: { kind: "typing", purpose: "search", field: fieldOf(text) } },
    `No item holds "${oneLine(text)}".`,
    "warning",
  )
}

const nameOf = (stroke: Stroke): string =>
  stroke.kind === "key" ? stroke.name : stroke.kind === "text" ? stroke.text : ""
const clamp = (value: number, most: number): number => Math.max(0, Math.min(value, most))
const switchTo = (state: State, mode: Mode): Step => ({ state: { ...state, mode } })
const edit = (state: State, change: UserEdit): Step => ({ state, request: { kind: "edit", edit: change } })
const noSuchItem = (state: State, number: string): State => say(state, `There is no item ${number}.`, "warning")

function adding(content: string, below: number | undefined): UserEdit {
  return { action: "add", content, ...(below !== undefined && { below }) }
}

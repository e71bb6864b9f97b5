// The editor's state, and how it keeps its place when the list changes under it.

import type { View } from "#core/host/view"
import type { Item } from "#core/list/item"
import { firstCursor, followCursor, type Target, targetOf } from "#core/user/controls"
import type { UserEdit } from "#core/user/edit"
import type { Stroke } from "../keyboard.ts"
import type { Field } from "./field.ts"

/** A stroke has the time at which it was typed. A click names an item's number, or a choice's position. */
export type Input = (Stroke & { readonly time: number }) | { readonly kind: "click"; readonly on: number }

/** What the editor needs done outside itself. */
export type Request =
  | { readonly kind: "edit"; readonly edit: UserEdit }
  | { readonly kind: "find"; readonly find: "offers" | "checklists" }
  | { readonly kind: "export"; readonly file: string; readonly overwrite: boolean }
  | { readonly kind: "refresh" | "copy" | "continue" | "close" }

export type Typing = { readonly kind: "typing"; readonly field: Field } & (
  | { readonly purpose: "reword" | "note" | "verify"; readonly target: Target; readonly initial: string }
  | { readonly purpose: "add"; readonly below: number | undefined }
  | { readonly purpose: "export" | "search" }
)

export interface Choice {
  readonly title: string
  readonly detail?: string
  readonly request?: Request
  readonly mode?: Mode
}

export interface Picking {
  readonly kind: "picking"
  readonly title: string
  readonly choices: ReadonlyArray<Choice>
  readonly filter: Field
  /** A position among the choices that pass the filter. */
  readonly position: number
  /** What is typed may also be the path of a file to link. */
  readonly takesPath?: boolean
}

export type Mode =
  | { readonly kind: "list" }
  /** The selected item's details, or the keys, on a page of their own. */
  | { readonly kind: "reading"; readonly page: "details" | "keys"; readonly top: number }
  | Typing
  | Picking

export interface State {
  readonly view: View
  /** The number of the selected item. */
  readonly cursor: number | undefined
  readonly mode: Mode
  /** The number being typed to go to an item, the time of its last digit, and whether an item had it. */
  readonly digits?: { readonly text: string; readonly time: number; readonly found: boolean } | undefined
  readonly lastSearch?: string
  readonly message?: { readonly text: string; readonly tone: "muted" | "warning" } | undefined
}

export interface Step {
  readonly state: State
  readonly request?: Request | undefined
}

export const LIST: Mode = { kind: "list" }

export function initial(view: View): State {
  return { view, mode: LIST, cursor: firstCursor(view.list) }
}

export function selected({ view, cursor }: State): Item | undefined {
  return view.list.find((item) => item.number === cursor)
}

export function say(state: State, text: string, tone: "muted" | "warning" = "muted"): State {
  return { ...state, message: { text, tone } }
}

export function withView(state: State, view: View): State {
  const earlier = state.view.list.map(targetOf)
  const row = earlier.findIndex(({ index }) => index === state.cursor)
  return { ...state, view, cursor: followCursor(earlier, row, view.list) }
}

// What the terminal interface and the server side of the plugin say to each other. They may be on different machines.
import type { Options } from "#core/options"
import type { List } from "#core/todo/item"
import type { UserEdit } from "#core/todo/user-edit"

export const ID = "opencode-plugin-todo"

/** Milliseconds that a toast stays. */
export const TOAST = { success: 3000, warning: 15_000 }

/** The values of `OPENCODE_CLIENT` under which a person follows every session. */
export const ATTENDED_CLIENTS = ["app", "desktop", "acp"]

/** With no session, a greeting that fetches the options. */
export interface Question {
  readonly session?: string
  /** The time of the first message under a staged undo. OpenCode 2 shows a plugin's server side too little to tell. */
  readonly undoneAt?: number
  readonly edit?: UserEdit
}

export interface Answer {
  readonly hud: Options["hud"]
  readonly list?: List
  /** For the user to read. */
  readonly problem?: string
}

export type Notice = { readonly session: string; readonly list: List } | { readonly problem: string }

export function switchedOff(): boolean {
  return /^(1|true)$/i.test(process.env.OPENCODE_TODO_DISABLE?.trim() ?? "")
}

// What the terminal interface and the server side of the plugin say to each other. They may be on different machines.

import type { Items } from "#core/list/item"
import type { Options } from "#core/options"

export const ID = "opencode-plugin-todo"

/** Milliseconds that a toast stays. */
export const TOAST = { success: 3000, warning: 15_000 }

/** The values of `OPENCODE_CLIENT` under which a person follows every session. */
export const ATTENDED_CLIENTS = ["app", "desktop", "acp"]

/** The agent of both hosts' plan mode. */
export const PLAN_AGENT = "plan"

export const NAME_TAKEN = `Another plugin has a tool named "todo". It is left alone, and the model keeps its list with todowrite.`

export type { Question } from "./edge/question.ts"

export interface Answer {
  readonly hud: Options["hud"]
  readonly list?: Items
  /** For the user to read. */
  readonly problem?: string
}

export type Notice = { readonly session: string; readonly list: Items } | { readonly problem: string }

export function switchedOff(): boolean {
  return /^(1|true)$/i.test(process.env.OPENCODE_TODO_DISABLE?.trim() ?? "")
}

// What the terminal interface and the server side of the plugin say to each other. They may be on different machines.

import type { FoundChecklist } from "#core/files/find"
import type { Offer, View } from "#core/journal/lists"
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

/** The view is absent if the list could not be read, or the question was refused. */
export interface Answer extends Partial<View> {
  readonly hud: Options["hud"]
  readonly offers?: ReadonlyArray<Offer>
  readonly checklists?: ReadonlyArray<FoundChecklist>
  /** Whether the export was written. It is not if its file exists and may not be overwritten. */
  readonly exported?: boolean
  /** For the user to read. */
  readonly problem?: string
}

export type Notice = (View & { readonly session: string }) | { readonly problem: string }

export function switchedOff(env = process.env): boolean {
  return /^(1|true)$/i.test(env.OPENCODE_TODO_DISABLE?.trim() ?? "")
}

// A plugin before ours may have rewritten a command by the time that our hook sees it. Both hosts also announce each call
// by an event, which has it as the model typed it unless the rewriting was quicker.
import { same } from "#core/list/same"
import { Recent } from "#core/recent"
import { typedIn } from "./actions.ts"

/** Some providers give several calls one id. An id that is in doubt, or has been used, maps to nothing. */
const announced = new Recent<unknown>(32)

export function noteAnnounced(message: string, id: string, input: unknown): void {
  const key = `${message} ${id}`
  if (!typedIn(input).command) return
  // Each project of a server hears the same event.
  announced.set(key, !announced.has(key) || same(announced.get(key), input) ? input : undefined)
}

export function asTyped(message: string, id: string, input: unknown): unknown {
  const key = `${message} ${id}`
  const typed = announced.get(key)
  announced.set(key, undefined)
  return typed ?? input
}

import type { Message } from "../host/host.ts"

const IGNORED_BEFORE_REST = 3

/**
 * Whether the request that follows these messages carries the nudge. The counters are replayed from the messages
 * instead of being kept, so they are right after a retry, a restart, an undo and a fork.
 */
export function nudgeDue(
  messages: ReadonlyArray<Message>,
  { after, every }: { readonly after: number; readonly every: number },
): boolean {
  let sinceCall = 0
  let sinceNudge = Number.POSITIVE_INFINITY
  let ignored = 0
  const due = (): boolean => sinceCall >= after && sinceNudge >= every && ignored < IGNORED_BEFORE_REST
  for (const message of messages) {
    if (message.role === "user") {
      ignored = 0
      continue
    }
    if (due()) {
      sinceNudge = 0
      ignored++
    }
    if (message.acted) {
      sinceCall++
      sinceNudge++
    }
    if (message.hasTodoCall) {
      sinceCall = 0
      ignored = 0
    }
  }
  return due()
}

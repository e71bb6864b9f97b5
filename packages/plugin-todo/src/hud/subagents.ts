// Which item each subagent works for. That is remembered, since it can no longer be told once the item is closed.
import type { Items } from "#core/list/item"
import { isOpen } from "#core/list/readiness"
import { itemOfSubagent } from "#core/list/subagents"
import type { Message } from "./terminal.ts"
import { isSinceLastPrompt, timeOfNewest } from "./turn.ts"

export interface Followed {
  readonly id: string
  readonly title: string
  /** The text of its item, which outlasts a renumbering. */
  readonly worksFor: string | undefined
  /** No other subagent has run beside it. */
  readonly alone: boolean
  readonly returnedAt?: number
}

/** Those that run, and those that have returned since the last prompt. */
export function followSubagents(
  before: ReadonlyArray<Followed>,
  running: ReadonlyArray<Pick<Followed, "id" | "title">>,
  list: Items,
  messages: ReadonlyArray<Message>,
): ReadonlyArray<Followed> {
  const returned = before
    .filter(({ id }) => !running.some((other) => other.id === id))
    .map((subagent) => ({ ...subagent, returnedAt: subagent.returnedAt ?? timeOfNewest(messages) }))
    .filter(({ returnedAt }) => isSinceLastPrompt(returnedAt, messages))
  const atWork = running.map(({ id, title }): Followed => {
    const known = before.find((other) => other.id === id && other.returnedAt === undefined)
    const alone = running.length === 1 && known?.alone !== false
    const item = list.find(({ content }) => content === known?.worksFor)
    // Subagents of one step start one after another, so the first seems to be alone for a moment.
    const stays = item !== undefined && (known?.alone === alone || !isOpen(item))
    return { id, title, alone, worksFor: (stays ? item : itemOfSubagent(list, title, alone))?.content }
  })
  return [...atWork, ...returned]
}

// Decides whether a step can use the journal without reading the transcript, which is slow.

import type { Message } from "../host/host.ts"
import type { Journal } from "../storage/entry.ts"
import { currentEntry } from "./journal.ts"

/** How far the conversation and the journal had come at a session's last step. */
export interface Checkpoint {
  readonly messages: number
  readonly lastMessage: string | undefined
  readonly lastEntry: number
}

export function checkpointAt(journal: Journal, messages: ReadonlyArray<Message>): Checkpoint {
  return { messages: messages.length, lastMessage: messages.at(-1)?.id, lastEntry: journal.at(-1)?.id ?? 0 }
}

/** Whether the conversation has only grown since the checkpoint, and the journal has grown to match. */
export function onlyGrew(
  since: Checkpoint,
  journal: Journal,
  messages: ReadonlyArray<Message>,
  promptsSeen: number,
): boolean {
  if (messages[since.messages - 1]?.id !== since.lastMessage) return false
  const newMessages = messages.slice(since.messages)
  const newEntries = journal.slice(journal.findLastIndex((entry) => entry.id <= since.lastEntry) + 1)
  const modelLists = newEntries.filter((entry) => entry.kind === "list" && entry.author === "model")
  const listed = new Set(modelLists.map((entry) => entry.anchor?.message))
  const called = new Set(newMessages.filter((message) => message.hasTodoCall).map((message) => message.id))

  const listsMatchCalls = listed.size === called.size && called.isSubsetOf(listed)
  const entriesHaveMessages = newEntries.every(
    ({ anchor }) => !anchor || messages.findLast((message) => message.id === anchor.message),
  )
  // A user message that no prompt announced may be one that another plugin added to this request alone.
  const promptsWereSeen = newMessages.filter((message) => message.role === "user").length <= promptsSeen
  return listsMatchCalls && entriesHaveMessages && promptsWereSeen
}

/** Whether the step's own messages show that the current list is right, for when the transcript cannot be read. */
export function messagesConfirmList(journal: Journal, messages: ReadonlyArray<Message>): boolean {
  const anchor = currentEntry(journal)?.anchor
  const position = messages.findLastIndex((message) => message.id === anchor?.message)
  return (!anchor || position >= 0) && !messages.slice(position + 1).some((message) => message.hasTodoCall)
}

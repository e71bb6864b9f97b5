// Who edited a linked file: the user, unless it changed while a command, edit tool or subagent of the model's was
// running. The file's own times and the transcript tell that, so it holds after an interrupt or a restart too.
import { statSync } from "node:fs"
import * as Effect from "effect/Effect"
import { orReport } from "../host/faults.ts"
import { type Action, Host, type Transcript } from "../host/host.ts"
import { finalCheckOf } from "../journal/journal.ts"
import { followFile } from "../list/follow.ts"
import type { FileItem, List } from "../list/item.ts"
import { same } from "../list/same.ts"
import { samePath } from "../paths.ts"
import { Store } from "../storage/store.ts"
import type { Checklist } from "./checklist-file.ts"

/** Milliseconds. File times are coarse, and a host notes a call's start a moment after it. */
const SLACK = 50

/**
 * Returns the list after a file edit that the model may have made. Returns undefined if the user made the edit, or if
 * the result would be the same either way.
 */
export const followIfModelMayHaveEdited = Effect.fnUntraced(function* (
  session: string,
  path: string,
  list: List,
  { items, source }: Checklist,
  trusted: List,
) {
  const host = yield* Host
  const finalCheck = finalCheckOf(host.options, yield* (yield* Store).readJournal(session))
  const doubted = followFile(list, items, { finalCheck, isModelsTick: () => false })
  if (same(doubted, trusted)) return undefined
  // A command can fake the file's mtime, but not its ctime, so we use both.
  const stats = statSync(path, { throwIfNoEntry: false })
  const transcript = yield* host.readTranscript(session).pipe(orReport(undefined))
  if (!stats || !transcript) return doubted
  const running = runningAt([stats.mtimeMs, stats.ctimeMs], transcript)
  if (running.length === 0) return undefined
  return followFile(list, items, { finalCheck, isModelsTick: (box) => wasTickedBy(running, path, source, box) })
})

function runningAt(times: ReadonlyArray<number>, transcript: Transcript): ReadonlyArray<Action> {
  return transcript.flatMap(({ work }, position) =>
    (work?.actions ?? []).filter((action) => {
      if (action.kind === "todo") return false
      // An interrupted call and a background subagent have no end time. They count as running until the next user
      // message.
      const isEndless = action.end === undefined || (action.kind === "subagent" && action.child === undefined)
      const end = isEndless ? transcript.slice(position).find(({ role }) => role === "user")?.time : action.end
      return times.some((time) => time >= action.start - SLACK && time <= (end ?? time) + SLACK)
    }),
  )
}

/** Whether an edit tool wrote this tick, together with at least some of the box's text. */
function wasTickedBy(actions: ReadonlyArray<Action>, path: string, source: string, box: FileItem): boolean {
  const [line = ""] = source.slice(box.offset - 1).split(/\r|\n/, 1)
  return actions.some((action) => {
    if (action.kind !== "edit" || !action.files.some((file) => samePath(file, path))) return false
    return (action.written?.match(/\[[xX]\].*/g) ?? []).some((part) => part.length > 3 && line.startsWith(part))
  })
}

// Builds all of core's services from a host and a store.
import * as Layer from "effect/Layer"
import { callHistoryOf } from "../calls/model-calls.ts"
import { pendingMissesOf, unstoredPassesOf } from "../checks/passes.ts"
import { lastPublishedOf } from "../edit/publish.ts"
import { linkedFilesOf } from "../files/linked-files.ts"
import type { Host } from "../host/host.ts"
import { SessionMemory, turnOf } from "../host/memory.ts"
import { syncStateOf } from "../journal/timeline.ts"
import { SessionReminders } from "../reminders/session-reminders.ts"
import { TodoReminders } from "../reminders/todo-reminders.ts"
import type { Store } from "../storage/store.ts"
import { continuationOf } from "./continuation.ts"
import { SessionRunLoop } from "./run-loop.ts"
import { Surfaces, watchersOf } from "./surfaces.ts"

export type Core = SessionRunLoop | Surfaces | SessionMemory | Host | Store

/** Everything that core remembers of a session outside the database. */
const memory = SessionMemory.layer([
  turnOf,
  syncStateOf,
  unstoredPassesOf,
  pendingMissesOf,
  linkedFilesOf,
  lastPublishedOf,
  callHistoryOf,
  continuationOf,
  watchersOf,
])

export const layer: Layer.Layer<Exclude<Core, Host | Store>, never, Host | Store> = SessionRunLoop.layer.pipe(
  Layer.provide([SessionReminders.layer, TodoReminders.layer]),
  Layer.provideMerge([Surfaces.layer, memory]),
)

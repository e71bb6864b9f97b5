// All of core, over a host and a store. Each line builds on those below it.
import * as Layer from "effect/Layer"
import { ModelCalls } from "../calls/model-calls.ts"
import { Claims } from "../checks/claims.ts"
import { Upkeep } from "../edit/upkeep.ts"
import { FileJournal } from "../files/file-journal.ts"
import { LinkedFiles } from "../files/linked-files.ts"
import type { Host } from "../host/host.ts"
import { SessionStates } from "../host/state.ts"
import { Lists } from "../journal/lists.ts"
import { Timeline } from "../journal/timeline.ts"
import { Records } from "../records/records.ts"
import { SessionReminders } from "../reminders/session-reminders.ts"
import { Subagents } from "../reminders/subagents.ts"
import { TodoReminders } from "../reminders/todo-reminders.ts"
import { UntickedWork } from "../reminders/unticked.ts"
import type { Store } from "../storage/store.ts"
import { UserActions } from "../user/actions.ts"
import { SessionRunLoop } from "./run-loop.ts"
import { Surfaces } from "./surfaces.ts"

export type Core = SessionRunLoop | UserActions | Surfaces

export const layer: Layer.Layer<Core, never, Host | Store> = Layer.merge(SessionRunLoop.layer, UserActions.layer).pipe(
  Layer.provide([SessionReminders.layer, TodoReminders.layer, Subagents.layer, ModelCalls.layer, Upkeep.layer]),
  Layer.provideMerge(Surfaces.layer),
  Layer.provide(FileJournal.layer),
  Layer.provide([Timeline.layer, LinkedFiles.layer, Claims.layer]),
  Layer.provide([Records.layer, UntickedWork.layer]),
  Layer.provide([Lists.layer, SessionStates.layer]),
)

// All of core, over a host and a store. Each line builds on those below it.
import * as Layer from "effect/Layer"
import type { Store } from "../storage/store.ts"
import { Claims } from "./claims.ts"
import { FileJournal } from "./file-journal.ts"
import type { Host } from "./host.ts"
import { LinkedFiles } from "./linked-files.ts"
import { Lists } from "./lists.ts"
import { ModelCalls } from "./model-calls.ts"
import { Records } from "./records.ts"
import { SessionRunLoop } from "./run-loop.ts"
import { SessionReminders } from "./session-reminders.ts"
import { SessionStates } from "./state.ts"
import { Subagents } from "./subagents.ts"
import { Surfaces } from "./surfaces.ts"
import { Timeline } from "./timeline.ts"
import { TodoReminders } from "./todo-reminders.ts"
import { UntickedWork } from "./unticked.ts"
import { Upkeep } from "./upkeep.ts"
import { UserActions } from "./user-actions.ts"

export type Core = SessionRunLoop | UserActions | Surfaces

export const layer: Layer.Layer<Core, never, Host | Store> = Layer.merge(SessionRunLoop.layer, UserActions.layer).pipe(
  Layer.provide([SessionReminders.layer, TodoReminders.layer, Subagents.layer, ModelCalls.layer, Upkeep.layer]),
  Layer.provideMerge(Surfaces.layer),
  Layer.provide(FileJournal.layer),
  Layer.provide([Timeline.layer, LinkedFiles.layer, Claims.layer]),
  Layer.provide([Records.layer, UntickedWork.layer]),
  Layer.provide([Lists.layer, SessionStates.layer]),
)

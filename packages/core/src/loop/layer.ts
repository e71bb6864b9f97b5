// All of core, over a host and a store.

import * as Layer from "effect/Layer"
import type { Host } from "../host/host.ts"
import { SessionMemory } from "../host/memory.ts"
import { SessionReminders } from "../reminders/session-reminders.ts"
import { TodoReminders } from "../reminders/todo-reminders.ts"
import type { Store } from "../storage/store.ts"
import { SessionRunLoop } from "./run-loop.ts"
import { Surfaces } from "./surfaces.ts"

export type Core = SessionRunLoop | Surfaces | SessionMemory | Host | Store

export const layer: Layer.Layer<Exclude<Core, Host | Store>, never, Host | Store> = SessionRunLoop.layer.pipe(
  Layer.provide([SessionReminders.layer, TodoReminders.layer]),
  Layer.provideMerge([Surfaces.layer, SessionMemory.layer]),
)

// All of core, over a host and a store. Each line builds on those below it.
import * as Layer from "effect/Layer"
import type { Store } from "../storage/store.ts"
import type { Host } from "./host.ts"
import { Lists } from "./lists.ts"
import { SessionRunLoop } from "./run-loop.ts"
import { SessionReminders } from "./session-reminders.ts"
import { SessionStates } from "./state.ts"
import { Subagents } from "./subagents.ts"
import { Surfaces } from "./surfaces.ts"
import { Timeline } from "./timeline.ts"
import { TodoReminders } from "./todo-reminders.ts"

export type Core = SessionRunLoop | Lists | Surfaces

export const layer: Layer.Layer<Core, never, Host | Store> = SessionRunLoop.layer.pipe(
  Layer.provide(Layer.mergeAll(SessionReminders.layer, TodoReminders.layer, Subagents.layer)),
  Layer.provideMerge(Layer.mergeAll(Lists.layer, Surfaces.layer)),
  Layer.provide(Timeline.layer),
  Layer.provide(SessionStates.layer),
)

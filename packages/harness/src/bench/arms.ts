// The ways of keeping a list that are compared. Each host is compared only with itself.
import type { Rig } from "../host/rig.ts"
import { type Config, type ProjectOptions, pluginFolder } from "../host/sandbox.ts"
import type { Bookkeeping } from "./task.ts"

export interface Arm {
  readonly name: string
  readonly bookkeeping: Bookkeeping
  project(rig: Rig): ProjectOptions
}

/** Interactive is the dearer surface: its guidance is longer, and it is nudged. */
function ours(name: string, options: Config): Arm {
  return { name, bookkeeping: "todo", project: () => ({ options: { surface: "interactive", ...options } }) }
}

function placed(name: string, place: string): Arm {
  const project = (rig: Rig): ProjectOptions => ({
    spec: pluginFolder(rig.sandbox.root, "placement"),
    options: { place },
  })
  return { name, bookkeeping: "todo", project }
}

export const SHIPPED: Arm = { name: "as shipped, no list", bookkeeping: "none", project: () => ({ options: false }) }
export const OWN_TOOL: Arm = {
  name: "its own `todowrite`",
  bookkeeping: "todowrite",
  project: (rig) => ({ options: false, config: rig.ownTodo }),
}
export const OFF = ours("`off`, no nudge", { reminder: { mode: "off" }, nudge: false })
export const DEFAULT = ours("the default", {})
export const REWRITING: Arm = { ...DEFAULT, name: "the default, by `todowrite` alone", bookkeeping: "todowrite" }
export const APPEND_ONLY = ours("`append-only`", { reminder: { mode: "append-only" } })
export const EVERY_STEP = ours("`every-step`", { reminder: { mode: "every-step" } })
export const IN_SYSTEM = placed("in the system prompt", "system")
export const TRAILING = placed("in a trailing message", "trailing")

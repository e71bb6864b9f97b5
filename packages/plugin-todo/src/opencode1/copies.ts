// OpenCode 1 loads the plugin twice if the global and the project's configuration list it under different specs. It
// loads the project's last, and returns both the same input object, on which the copies can find each other.
import type { Hooks, PluginInput } from "@opencode-ai/plugin"
import { ID } from "../protocol.ts"

const LOADED = Symbol.for(`${ID}.hooks`)

/** The host looks a hook up each time that it calls one, so emptying the earlier copy's object switches it off. */
export function replaceEarlierCopy(input: PluginInput & { [LOADED]?: Hooks }, hooks: Hooks): Hooks {
  const earlier = input[LOADED] ?? {}
  for (const name of Object.keys(earlier)) if (name !== "dispose") Reflect.deleteProperty(earlier, name)
  input[LOADED] = hooks
  return hooks
}

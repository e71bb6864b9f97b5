// What the model has in each arm.
import * as Schema from "effect/Schema"
import { UsageError } from "../cli.ts"
import { CHECKOUT, type Config, pluginFolder, type Version } from "../host/sandbox.ts"

export const Arm = Schema.Literals(["none", "host", "tools", "default", "todowrite", "full", "verify"])
export type Arm = typeof Arm.Type

/** An arm, or the plugin as it is with nobody watching: without continuation, and with it. */
export type Equipment = Arm | "headless" | "unattended"

export const DEFAULT_ARMS: ReadonlyArray<Arm> = ["host", "tools", "default"]

export const ARM_NAMES: Record<Arm, string> = {
  none: "no todo tool",
  host: "host's todowrite",
  tools: "tools alone",
  default: "default plugin",
  todowrite: "with todowrite only",
  full: "full plugin",
  verify: "with checks",
}

/** A plugin's folder, and its options. */
export type Registered = readonly [string, Config]

/** The eval has no terminal, so it names the surface that a terminal's session gets by default. */
const AS_IN_A_TERMINAL = { surface: "interactive" }

export function parseArms<A extends string>(given: ReadonlyArray<string>, allowed: ReadonlyArray<A>): ReadonlyArray<A> {
  const arms = [...new Set(given)]
  if (arms.every((arm): arm is A => allowed.includes(arm as A))) return arms
  throw new UsageError(`--arm must be one of ${allowed.join(", ")}.`)
}

/** The arm's part of the host's config, with `others` listed first. The harness's plugins are wrapped in `root`. */
export function armConfig(
  version: Version,
  arm: Equipment,
  root: string,
  others: ReadonlyArray<Registered> = [],
): Config {
  const plugins = [...others, ...pluginsOf(version, arm, root)]
  if (version === 1) return { plugin: plugins }
  return {
    plugins: plugins.map(([folder, options]) => ({ package: folder, options })),
    ...((arm === "host" || arm === "none") && { experimental: { todo: arm === "host" } }),
  }
}

/** Keeps a copy of the plugin in the user's global config out of the arms that have no plugin. */
export function armEnvironment(arm: Equipment): Record<string, string> {
  return { OPENCODE_TODO_DISABLE: arm === "none" || arm === "host" ? "1" : "" }
}

function pluginsOf(version: Version, arm: Equipment, root: string): ReadonlyArray<Registered> {
  switch (arm) {
    case "none":
      return version === 1 ? [[pluginFolder(root, "no-todo-prompt"), {}]] : []
    case "host":
      return []
    case "tools":
      return [[pluginFolder(root, "tools-alone"), {}]]
    case "default":
    case "verify":
      return [[CHECKOUT, AS_IN_A_TERMINAL]]
    case "todowrite":
      return [[CHECKOUT, { ...AS_IN_A_TERMINAL, tools: ["todowrite"] }]]
    case "full":
      return [[CHECKOUT, { ...AS_IN_A_TERMINAL, continue: true }]]
    case "headless":
      return [[CHECKOUT, {}]]
    case "unattended":
      return [[CHECKOUT, { continue: true }]]
  }
}

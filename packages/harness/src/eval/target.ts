// The OpenCode and the model under test: the user's own, with the user's configuration and credentials, or a model on a
// local server, with a scratch home that holds neither.
import { readFileSync, rmSync } from "node:fs"
import { delimiter, join } from "node:path"
import { hostsOf, UsageError } from "../cli.ts"
import {
  binary,
  CHECKOUT,
  chatProvider,
  type Environment,
  QUICK_START,
  Sandbox,
  scratch,
  type Version,
} from "../host/sandbox.ts"
import { Server, until } from "../host/server.ts"
import type { Model } from "../host/session.ts"
import { llamaServer } from "../local/llama-server.ts"
import { type Sampling, samplingRelay } from "../local/sampling.ts"

interface Host {
  readonly version: Version
  readonly command: string
}

export interface Target extends Host {
  readonly model: Model
  /** A second model, as "provider/model", for `opencode-todo run --escalate`. */
  readonly escalate?: string | undefined
  readonly env: Environment
  /** The versions of the host and of a local server. */
  readonly versions: string
  readonly local: boolean
  /** Only a local model has this. It gives the environment of a new scratch home, whose requests are sampled as given. */
  readonly sampled?: (sampling: Sampling, cleanup: AsyncDisposableStack) => Environment
}

/** The flags that choose a target, for `parseArgs`. */
export const TARGET_FLAGS = {
  model: { type: "string" },
  local: { type: "string" },
  quant: { type: "string", default: "Q4_0" },
  host: { type: "string" },
} as const

interface Flags {
  readonly model?: string
  readonly local?: string
  /** Given like `model` or `local`, whichever is used. */
  readonly escalate?: string
  readonly quant: string
  readonly host?: string
}

/**
 * Whatever is started for the target is stopped by `cleanup`. A local model's replies end after `longestReply` tokens,
 * since a small model that has begun to repeat itself would otherwise fill its context.
 */
export async function findTarget(flags: Flags, longestReply: number, cleanup: AsyncDisposableStack): Promise<Target> {
  if (flags.local === undefined) return { ...(await providerTarget(flags)), escalate: flags.escalate }
  if (flags.model !== undefined) throw new UsageError("Give --model or --local, but not both.")
  const [version = 1] = hostsOf(flags.host)
  const host = { version, command: binary(version) }
  const server = await llamaServer(flags.local, flags.quant, cleanup)
  const model = { providerID: "local", modelID: server.model }
  const second = flags.escalate === undefined ? undefined : await llamaServer(flags.escalate, flags.quant, cleanup)
  const servers = Object.entries({ local: server, ...(second && { second }) })
  const homeFor = (reach: (url: string) => string, owner: AsyncDisposableStack): Environment => {
    const sandbox = new Sandbox(version, `${server.url}/v1`, QUICK_START)
    owner.defer(() => sandbox.remove())
    const providers = servers.map(([providerID, { model: modelID, url, context }]) =>
      chatProvider(version, { providerID, modelID }, `${reach(url)}/v1`, { context, output: longestReply }),
    )
    sandbox.replaceProviders(Object.assign({}, ...providers), model)
    return sandbox.env
  }
  const env = homeFor((url) => url, cleanup)
  const sampled: Target["sampled"] = (sampling, owner) => homeFor((url) => samplingRelay(url, sampling, owner), owner)
  const versions = `OpenCode ${await releaseOf(host.command, env)}, llama-server ${server.build}`
  return { ...host, model, escalate: second && `second/${second.model}`, env, versions, local: true, sampled }
}

export function modelName({ model }: Target): string {
  return `${model.providerID}/${model.modelID}`
}

/** Results of different builds are never pooled. A hash names the plugin, since a checkout changes between releases. */
export function describeBuild({ versions }: Target): string {
  const sources = [...new Bun.Glob("packages/{core,plugin-todo,runner}/src/**/*.ts").scanSync(CHECKOUT)].sort()
  const hash = Bun.hash.crc32(sources.map((path) => readFileSync(join(CHECKOUT, path), "utf8")).join())
  return `${versions}, plugin ${hash.toString(16)}`
}

/** The folder for a target's results, unless --out names one. */
export function defaultOut(target: Target): string {
  return `eval-results/${modelName(target).replace(/[^\w.-]+/g, "-")}-opencode${target.version}`
}

async function providerTarget({ model, host: wanted }: Flags): Promise<Target> {
  const [, providerID, modelID] = /^([^/]+)\/(.+)$/.exec(model?.trim() ?? "") ?? []
  if (!providerID || !modelID)
    throw new UsageError("--model must be given, as provider/model. `opencode models` lists them. Or give --local.")
  const host = await findHost(wanted)
  const known = await models(host)
  if (known.includes(`${providerID}/${modelID}`))
    return {
      ...host,
      model: { providerID, modelID },
      env: process.env,
      local: false,
      versions: `OpenCode ${await releaseOf(host.command, process.env)}`,
    }
  const near = known.filter((name) => name.startsWith(`${providerID}/`) || name.includes(modelID))
  const offered = (near.length > 0 ? near : known).slice(0, 15).join(", ") || "none"
  throw new UsageError(
    `OpenCode ${host.version} does not know the model ${model}. Among those that it has: ${offered}.`,
  )
}

async function releaseOf(command: string, env: Environment): Promise<string | undefined> {
  return /\d+\.\d+\.\S+/.exec(await Bun.$`${command} --version`.env(env).text())?.[0]
}

/** The installed OpenCode comes first, since it is the one that the user's data was written by. */
export async function findHost(given: string | undefined): Promise<Host> {
  const PATH = (process.env.PATH ?? "")
    .split(delimiter)
    .filter((folder) => !folder.endsWith("node_modules/.bin"))
    .join(delimiter)
  const installed = given === undefined && Bun.which("opencode", { PATH })
  if (installed) {
    const release = await releaseOf(installed, process.env)
    return { version: release?.startsWith("2.") ? 2 : 1, command: installed }
  }
  const [version = 1] = hostsOf(given)
  return { version, command: binary(version) }
}

async function models({ version, command }: Host): Promise<ReadonlyArray<string>> {
  const directory = scratch()
  const server = await Server.start(version, directory, process.env, { command })
  try {
    if (version === 1) {
      const { providers } = await server.request<{ providers: ReadonlyArray<{ id: string; models: object }> }>(
        directory,
        "GET",
        "/config/providers",
      )
      return providers.flatMap(({ id, models }) => Object.keys(models).map((name) => `${id}/${name}`))
    }
    // OpenCode 2 answers while its providers are still loading, so its list is read until it stands still.
    let last: ReadonlyArray<string> = []
    const steady = async (): Promise<boolean> => {
      await Bun.sleep(500)
      const { data } = await server.request<{ data: ReadonlyArray<{ providerID: string; id: string }> }>(
        directory,
        "GET",
        "/model",
      )
      const before = last
      last = data.map(({ providerID, id }) => `${providerID}/${id}`)
      return last.length > 0 && last.length === before.length
    }
    await until("the models", steady, 10).catch(() => {})
    return last
  } finally {
    await server.stop()
    rmSync(directory, { recursive: true })
  }
}

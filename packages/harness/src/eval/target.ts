// The OpenCode and the model under test: the user's own, with the user's own configuration and credentials.
import { rmSync } from "node:fs"
import { delimiter } from "node:path"
import { hostsOf, UsageError } from "../cli.ts"
import { binary, scratch, type Version } from "../host/sandbox.ts"
import { Server, until } from "../host/server.ts"
import type { Model } from "../host/session.ts"

export interface Target {
  readonly version: Version
  readonly command: string
  readonly model: Model
}

export async function findTarget(model: string | undefined, host: string | undefined): Promise<Target> {
  const [, providerID, modelID] = /^([^/]+)\/(.+)$/.exec(model?.trim() ?? "") ?? []
  if (!providerID || !modelID)
    throw new UsageError("--model must be given, as provider/model. `opencode models` lists them.")
  const target = { ...(await findHost(host)), model: { providerID, modelID } }
  const known = await models(target)
  if (known.includes(`${providerID}/${modelID}`)) return target
  const near = known.filter((name) => name.startsWith(`${providerID}/`) || name.includes(modelID))
  const offered = (near.length > 0 ? near : known).slice(0, 15).join(", ") || "none"
  throw new UsageError(
    `OpenCode ${target.version} does not know the model ${model}. Among those that it has: ${offered}.`,
  )
}

/** The installed OpenCode comes first, since it is the one that the user's data was written by. */
async function findHost(given: string | undefined): Promise<Omit<Target, "model">> {
  const PATH = (process.env.PATH ?? "")
    .split(delimiter)
    .filter((folder) => !folder.endsWith("node_modules/.bin"))
    .join(delimiter)
  const installed = given === undefined && Bun.which("opencode", { PATH })
  if (installed)
    return { version: /\b2\.\d+\.\d+/.test(await Bun.$`${installed} --version`.text()) ? 2 : 1, command: installed }
  const [version = 1] = hostsOf(given)
  return { version, command: binary(version) }
}

async function models({ version, command }: Target): Promise<ReadonlyArray<string>> {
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

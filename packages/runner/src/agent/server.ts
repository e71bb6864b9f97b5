// One OpenCode server, ours or the user's: starting it, its HTTP API, and its stream of events.
import { randomBytes } from "node:crypto"
import { createInterface } from "node:readline"
import { Readable } from "node:stream"
import { setTimeout } from "node:timers/promises"
import * as Effect from "effect/Effect"
import { oneLine } from "#core/list/plain"
import { CommandError, refuse } from "../error.ts"
import { startProgram } from "../processes.ts"
import { type AgentEvent, HostLost, type ToolGroup } from "./agent.ts"

/** How to reach a host, and what the user has chosen on the command line. */
export interface Host {
  readonly name: string
  readonly line: 1 | 2
  readonly command: string
  /** The start of the names of its variables. */
  readonly prefix: string
  /** The variables that make its server load this plugin. */
  readonly env: NodeJS.ProcessEnv
  /** A server of the user's, to use in place of our own. */
  readonly attach?: Address | undefined
  readonly model?: string | undefined
  readonly variant?: string | undefined
  readonly agent?: string | undefined
  readonly auto: boolean
}

/** Asks the host for its version, and reads its configuration in this folder. */
export type FindHost = (folder: string) => Effect.Effect<Host, CommandError>

export interface Address {
  readonly url: string
  readonly username: string
  readonly password: string
}

export type Call = <A = unknown>(method: string, path: string, body?: object) => Promise<A>

export interface Rule {
  readonly action: string
  readonly resource: string
  readonly effect: string
}

/** An event of a host's, in terms that both share. */
export type Signal = { readonly session: string } & (
  | Exclude<AgentEvent, { type: "call" | "lost" }>
  | { readonly type: "working" }
  | { readonly type: "child"; readonly child: string }
  | { readonly type: "permission"; readonly id: string; readonly action: string; readonly text: string }
)

/** One line of OpenCode's API. An adapter translates, and decides nothing. */
export interface Adapter {
  agents(): Promise<
    ReadonlyArray<{ readonly name: string; readonly isPrimary: boolean; readonly rules: ReadonlyArray<Rule> }>
  >
  create(title: string, without: ReadonlyArray<ToolGroup>): Promise<string>
  send(session: string, text: string, model: string | undefined, startsTurn: boolean): Promise<unknown>
  abort(session: string): Promise<unknown>
  /** Grants a permission once, or refuses it with these words. */
  permit(session: string, id: string, refusal: string | undefined): Promise<unknown>
  handOver(session: string): Promise<string>
  setupCommand(): Promise<string | undefined>
  translate(event: unknown): Signal | undefined
}

/** Milliseconds. The first call for a project waits until the host has installed the project's plugins. */
const START_LIMIT = 60_000
const CALL_LIMIT = 180_000

export function passwordVariables({ prefix, line }: Host, { username, password }: Address): Record<string, string> {
  if (line === 2) return { OPENCODE_PASSWORD: password }
  return { [`${prefix}_SERVER_USERNAME`]: username, [`${prefix}_SERVER_PASSWORD`]: password }
}

/** Starts a private server on loopback, which lasts as long as the scope. */
export const startServer = Effect.fnUntraced(function* (host: Host, folder: string) {
  const credentials = { url: "", username: "opencode", password: randomBytes(32).toString("hex") }
  const args = ["serve", "--hostname=127.0.0.1", "--port=0", ...(host.line === 2 ? ["--stdio"] : ["--no-mdns"])]
  const env = { ...host.env, ...passwordVariables(host, credentials) }
  const child = yield* startProgram({ command: host.command, args, folder, role: "host", env })
  let output = ""
  const listening = Effect.callback<string, CommandError>((resume) => {
    const read = (chunk: string): void => {
      output = (output + chunk).slice(-2000)
      const url = /http:\/\/127\.0\.0\.1:\d+(?=\D)/.exec(output)?.[0]
      if (url) resume(Effect.succeed(url))
    }
    for (const pipe of [child.stdout, child.stderr]) pipe.setEncoding("utf8").on("data", read)
    child.on("close", () => resume(refuse(`${host.name} did not start: ${oneLine(output).slice(-300)}`)))
  })
  const tooLate = () => Effect.fail(new HostLost({ message: `${host.name} did not start within a minute.` }))
  return { ...credentials, url: yield* Effect.timeoutOrElse(listening, { duration: START_LIMIT, orElse: tooLate }) }
})

export function clientOf(host: Host, { url, username, password }: Address, folder: string) {
  // Bun would send even a request for this machine, with its password, through the user's proxy.
  for (const name of ["NO_PROXY", "no_proxy"])
    process.env[name] = [process.env[name], "127.0.0.1"].filter(Boolean).join(",")
  const headers = {
    authorization: `Basic ${Buffer.from(`${username}:${password}`).toString("base64")}`,
    "content-type": "application/json",
    [`x-${host.prefix.toLowerCase()}-directory`]: encodeURIComponent(folder),
  }
  const request = async (method: string, path: string, signal: AbortSignal, body?: object): Promise<Response> => {
    const address = `${url.replace(/\/$/, "")}${host.line === 2 ? "/api" : ""}${path}`
    const response = await fetch(address, { method, headers, signal, body: body && JSON.stringify(body) })
    if (response.ok) return response
    // OpenCode 2 answers so while it loads the project's plugins.
    if (response.status === 503)
      return setTimeout(500, undefined, { signal }).then(() => request(method, path, signal, body))
    const said = response.status === 401 ? "The password is wrong." : oneLine(await response.text()).slice(0, 400)
    throw new CommandError({ message: `${host.name} answered ${response.status} to ${method} ${path}. ${said}` })
  }
  const call: Call = async (method, path, body) => {
    const text = await (await request(method, path, AbortSignal.timeout(CALL_LIMIT), body)).text()
    return text ? JSON.parse(text) : undefined
  }
  /** Resolves once the stream is open. `onEnd` is called when it breaks off. */
  const subscribe = async (
    signal: AbortSignal,
    onEvent: (event: unknown) => void,
    onEnd: () => void,
  ): Promise<void> => {
    const { body } = await request("GET", "/event", signal)
    const input = Readable.fromWeb(body as never).on("error", onEnd)
    const lines = createInterface({ input }).on("error", onEnd).on("close", onEnd)
    lines.on("line", (line) => line.startsWith("data:") && onEvent(JSON.parse(line.slice("data:".length))))
  }
  return { call, subscribe }
}

/** Splits "provider/model#variant". The name of a model may hold slashes. */
export function modelOf(
  name: string,
  variant: string | undefined,
): { providerID: string; id: string; variant?: string } {
  const [, providerID = "", id = "", named] = /^([^/]*)\/([^#]*)(?:#(.*))?$/.exec(name) ?? []
  return { providerID, id, variant: named ?? variant }
}

export function totalOf(tokens: {
  input: number
  output: number
  reasoning: number
  cache: { read: number; write: number }
}): number {
  return tokens.input + tokens.output + tokens.reasoning + tokens.cache.read + tokens.cache.write
}

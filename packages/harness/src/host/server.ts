// A real host under `serve`, on loopback.
import type { Subprocess } from "bun"
import { binary, type Environment, type Version } from "./sandbox.ts"

export class Server {
  readonly version: Version
  private readonly address: string
  readonly password: string
  private readonly child: Subprocess
  private readonly output: { text: string }

  private constructor(version: Version, url: string, password: string, child: Subprocess, output: { text: string }) {
    this.version = version
    this.address = url
    this.password = password
    this.child = child
    this.output = output
  }

  static async start(
    version: Version,
    cwd: string,
    env: Environment,
    { command = binary(version), detached = false } = {},
  ): Promise<Server> {
    const password = crypto.randomUUID()
    const child = Bun.spawn([command, "serve", "--hostname", "127.0.0.1", "--port", "0", "--print-logs"], {
      cwd,
      detached,
      env: { ...env, ...credentials(password) },
      stdin: "ignore",
      stdout: "pipe",
      stderr: "pipe",
    })
    const output = { text: "" }
    const collect = async (pipe: typeof child.stdout): Promise<void> => {
      for await (const chunk of pipe.pipeThrough(new TextDecoderStream())) output.text += chunk
    }
    for (const pipe of [child.stdout, child.stderr]) void collect(pipe)
    try {
      const url = await until(`OpenCode ${version} to listen`, () => {
        if (child.exitCode !== null) throw new Error(`OpenCode ${version} did not start:\n${output.text}`)
        return output.text.match(/listening on (http:\/\/127\.0\.0\.1:\d+)\s/)?.[1]
      })
      return new Server(version, url, password, child, output)
    } catch (error) {
      child.kill("SIGKILL")
      throw error
    }
  }

  /** Once the host has ended, its port may be another program's. */
  get url(): string {
    if ((this.child.exitCode ?? this.child.signalCode) !== null) throw new Error(`OpenCode ${this.version} has ended.`)
    return this.address
  }

  /** What the host has logged so far. */
  get log(): string {
    return this.output.text
  }

  async fetch(directory: string, method: string, path: string, body?: unknown): Promise<Response> {
    return fetch(`${this.url}${this.version === 2 ? "/api" : ""}${path}`, {
      method,
      headers: {
        authorization: `Basic ${btoa(`opencode:${this.password}`)}`,
        "content-type": "application/json",
        "x-opencode-directory": encodeURIComponent(directory),
        "x-kilo-directory": encodeURIComponent(directory),
      },
      body: body === undefined ? null : JSON.stringify(body),
      timeout: false,
    } as BunFetchRequestInit)
  }

  async request<A>(directory: string, method: string, path: string, body?: unknown): Promise<A> {
    const response = await this.fetch(directory, method, path, body)
    const text = await response.text()
    if (!response.ok) throw new Error(`${method} ${path}: ${response.status} ${text}`)
    return text ? JSON.parse(text) : (undefined as A)
  }

  async stop(): Promise<void> {
    this.child.kill("SIGKILL")
    await this.child.exited
  }
}

/** As the variables of OpenCode 2, OpenCode 1 and Kilo. */
export function credentials(password: string): Record<string, string> {
  const kilo = { KILO_SERVER_USERNAME: "opencode", KILO_SERVER_PASSWORD: password }
  return { OPENCODE_PASSWORD: password, OPENCODE_SERVER_PASSWORD: password, ...kilo }
}

/** Polls until `probe` gives something truthy. */
export async function until<A>(
  what: string | (() => string),
  probe: () => A | Promise<A>,
  seconds = 90,
): Promise<NonNullable<A>> {
  const deadline = Date.now() + seconds * 1000
  while (Date.now() < deadline) {
    const found = await probe()
    if (found) return found
    await Bun.sleep(20)
  }
  throw new Error(`Gave up waiting for ${typeof what === "string" ? what : what()}`)
}

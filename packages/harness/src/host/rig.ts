// A real host, its scratch home and a scripted model, started and stopped together.
import type { Protocol, Recorded } from "../model/request.ts"
import { type Call, type Script, ScriptedModel } from "../model/server.ts"
import { binary, type Config, Sandbox, type Version } from "./sandbox.ts"
import { Server } from "./server.ts"
import { Session } from "./session.ts"

export class Rig {
  readonly model = new ScriptedModel()
  readonly sandbox: Sandbox
  /** The host's executable. Another one that speaks this version's API may be put here before it starts. */
  command: string
  private running: Server | undefined
  readonly version: Version

  constructor(version: Version, env?: Record<string, string>) {
    this.version = version
    this.command = binary(version)
    this.sandbox = new Sandbox(version, this.model.url, env)
  }

  get server(): Server {
    if (!this.running) throw new Error("The host is not running.")
    return this.running
  }

  /** Starts the host, after killing it if it is running. */
  async start(): Promise<this> {
    await this.running?.stop()
    this.running = await Server.start(this.version, this.sandbox.root, this.sandbox.env, { command: this.command })
    return this
  }

  session(directory: string, protocol: Protocol = "chat", fields?: object): Promise<Session> {
    return Session.create(() => this.server, directory, { providerID: `mock-${protocol}`, modelID: "scripted" }, fields)
  }

  /** Plays one turn, and returns the request of each of its steps. */
  async turn(session: Session, script: Script, text = "Go on.", agent?: string): Promise<ReadonlyArray<Recorded>> {
    const before = this.model.steps(session.id).length
    this.model.script(session.id, script)
    await session.prompt(text, agent)
    return this.model.steps(session.id).slice(before)
  }

  /** Plays a turn under `opencode run`, and returns what it printed. */
  async run(directory: string, script: Script, ...args: ReadonlyArray<string>): Promise<string> {
    this.model.scriptNext(script)
    const child = Bun.spawn([this.command, "run", ...(this.version === 2 ? ["--standalone"] : []), ...args], {
      cwd: directory,
      env: { ...this.sandbox.env, PWD: directory },
      stdin: "ignore",
      stderr: "pipe",
      timeout: 180_000,
    })
    return (await Promise.all([child.stdout.text(), child.stderr.text()])).join("")
  }

  /** The config under which the host has a `todowrite` of its own. OpenCode 1 always has one. */
  get ownTodo(): Config {
    return this.version === 2 ? { experimental: { todo: true } } : {}
  }

  read(path = "notes.txt"): Call {
    return { name: "read", input: this.version === 1 ? { filePath: path } : { path } }
  }

  write(path: string, content: string): Call {
    return { name: "write", input: this.version === 1 ? { filePath: path, content } : { path, content } }
  }

  edit(path: string, oldString: string, newString: string): Call {
    return { name: "edit", input: { [this.version === 1 ? "filePath" : "path"]: path, oldString, newString } }
  }

  shell(command: string, fields: object = {}): Call {
    return { name: this.version === 1 ? "bash" : "shell", input: { command, ...fields } }
  }

  subagent(agent: string, fields: object = {}): Call {
    const input = { description: "Scripted subtask", prompt: "Do the subtask.", ...fields }
    return this.version === 1
      ? { name: "task", input: { ...input, subagent_type: agent } }
      : { name: "subagent", input: { ...input, agent } }
  }

  async stop(): Promise<void> {
    await this.running?.stop()
    await this.model.stop()
    this.sandbox.remove()
  }
}

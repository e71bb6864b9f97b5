// How the plugin, inside a host's server, reaches the runs that work in its folder. A run listens on a socket that only
// the user can open, and leaves its address in our data folder. Each connection carries one line of JSON each way.
// The plugin loads this file, so it imports nothing else of the runner.
import { hash } from "node:crypto"
import { existsSync, mkdirSync, mkdtempSync, readdirSync, readFileSync, rmSync, writeFileSync } from "node:fs"
import type { Socket } from "node:net"
import { tmpdir } from "node:os"
import { dirname, join, resolve } from "node:path"
import { realPath } from "#core/paths"
import { defaultPath } from "#core/storage/database"

export type Question =
  /** A session is getting a message. */
  | { readonly type: "prompt"; readonly session: string }
  /** The model is about to call a tool that may change files. Only an edit tool has `files`. The host waits meanwhile. */
  | {
      readonly type: "call"
      readonly session: string
      readonly id: string
      readonly files?: ReadonlyArray<string>
      readonly command?: string
    }
  /** `opencode-todo watch` asks for the session that is at work on this plan. */
  | { readonly type: "watch"; readonly file: string }

export interface Answer {
  /** For a prompt: the session's todo list, as Markdown. */
  readonly checklist?: string | undefined
  /** For a call: why the model may not make it, and the variables of its shell. Null removes one. */
  readonly refusal?: string | undefined
  readonly env?: Readonly<Record<string, string | null>>
  /** For `watch`: the command that opens the session, which needs `env`. */
  readonly command?: ReadonlyArray<string>
}

export function runsFolder(): string {
  return join(dirname(defaultPath()), "runs")
}

/** A link named after the plan's path leads to its folder, so that the folder can follow a plan that is moved. */
export function linkTo(path: string, kind: "plan" | "worktree" | "latest" | "log"): string {
  return join(runsFolder(), `${hash("sha256", realPath(resolve(path)))}.${kind}`)
}

/** Returns the answer of the run that the question concerns, if there is one. Without a run, this costs one `stat`. */
export async function askRuns(folder: string, question: Question): Promise<Answer | undefined> {
  const addresses = addressesOf(folder)
  for (const name of existsSync(addresses) ? readdirSync(addresses) : []) {
    const answer = await ask(join(addresses, name), question).catch(() => undefined)
    if (answer) return answer
  }
  return undefined
}

/** Answers questions until the function that it returns is called. `answer` gives nothing for another run's session. */
export function listen(folder: string, answer: (question: Question) => Promise<Answer | undefined>): () => void {
  const socket = join(mkdtempSync(join(tmpdir(), "opencode-todo-")), "socket")
  const address = join(addressesOf(folder), `${process.pid}`)
  const server = process.getBuiltinModule("node:net").createServer((connection) => {
    // `watch` cannot close its end while the terminal interface is open, and must not keep the run from exiting.
    firstLine(connection.unref())
      .then(async (line) => connection.end(`${JSON.stringify((await answer(JSON.parse(line))) ?? null)}\n`))
      .catch(() => connection.destroy())
  })
  server.listen(socket)
  mkdirSync(dirname(address), { recursive: true, mode: 0o700 })
  writeFileSync(address, socket)
  return () => {
    server.close()
    for (const path of [address, dirname(socket)]) rmSync(path, { recursive: true, force: true })
  }
}

async function ask(address: string, question: Question): Promise<Answer | undefined> {
  const connection = process.getBuiltinModule("node:net").connect(readFileSync(address, "utf8"))
  connection.write(`${JSON.stringify(question)}\n`)
  return JSON.parse(await firstLine(connection)) ?? undefined
}

function firstLine(connection: Socket): Promise<string> {
  return new Promise((resolve, reject) => {
    let text = ""
    connection.setEncoding("utf8").on("error", reject).on("close", reject)
    connection.on("data", (chunk) => {
      text += chunk
      if (text.endsWith("\n")) resolve(text)
    })
  })
}

function addressesOf(folder: string): string {
  return join(runsFolder(), "at", hash("sha256", realPath(folder)))
}

// Runs a plan's checks as a terminal with no input would: as the user, one after another, in a given folder.
import { once } from "node:events"
import { existsSync, globSync, readdirSync, readFileSync } from "node:fs"
import { dirname, join } from "node:path"
import { parseEnv } from "node:util"
import * as Context from "effect/Context"
import * as Effect from "effect/Effect"
import * as Layer from "effect/Layer"
import * as Result from "effect/Result"
import { asScript } from "#core/checks/script"
import { oneLine, shorten } from "#core/list/plain"
import type { CommandError } from "./error.ts"
import type { CheckResult } from "./events.ts"
import { startProgram } from "./processes.ts"

export class Checks extends Context.Service<
  Checks,
  {
    run(command: string, folder: string, env?: NodeJS.ProcessEnv): Effect.Effect<CheckResult, CommandError>
    /** Replaces the values of secret variables by stars. */
    mask(text: string): string
  }
>()("opencode-plugin-todo/Checks") {
  /** `limit` is in milliseconds. The secrets are those of our environment, and of the .env files of `project`. */
  static layer(limit: number, project: string): Layer.Layer<Checks> {
    return Layer.sync(Checks, () => {
      // A package of the project, such as `api/` or `apps/web/`, may have a .env of its own.
      const inner = globSync(["*/.env*", "*/*/.env*"], { cwd: project, exclude: ["node_modules"] })
      const folders = [project, ...inner.map((file) => join(project, dirname(file)))]
      return {
        mask: (text) => maskFor(folders)(text),
        run: (command, folder, env) =>
          Effect.suspend(() => runCheck({ command, folder, env, limit, mask: maskFor([...folders, folder]) })),
      }
    })
  }
}

/** Runs each distinct command once. */
export function runChecks(commands: Iterable<string>, folder: string) {
  return Checks.use((checks) => Effect.forEach(new Set(commands), (command) => checks.run(command, folder)))
}

const LAST_CHARACTERS = 32_000
const LAST_LINES = 20
const LINE_LENGTH = 300
/** How long to wait for the last output, which a daemon that has left the check's family may hold open for good. */
const LAST_OUTPUT = 1000
const SECRET_NAME = /KEY|TOKEN|SECRET|PASSW|_PASS$|CREDENTIAL|AUTH(?!OR)/i
const ENV_FILE = /^\.env(?:\.(?!example|sample|template)|$)/
const PASSWORD_IN_URL = /:\/\/[^/:@\s]*:([^@\s]+)@/
const SHORTEST_SECRET = 6

/**
 * Checks are written for bash. Their output goes through a real pipe, which can be opened as /dev/stderr, unlike the
 * sockets that we are given. The exit code comes on standard error, before whatever the check left running has ended.
 */
const IN_SHELL = '{ "$(command -v bash || echo sh)" -c "$0" </dev/null 2>&1 3>&-; echo $? >&3; } 3>&2 2>/dev/null | cat'

interface CheckRequest extends Pick<Checks["Service"], "mask"> {
  readonly command: string
  readonly folder: string
  readonly env: NodeJS.ProcessEnv | undefined
  readonly limit: number
}

const runCheck = Effect.fnUntraced(function* ({ command, folder, env, limit, mask }: CheckRequest) {
  const start = Date.now()
  const child = yield* startProgram({
    command: "sh",
    args: ["-c", IN_SHELL, asScript(command)],
    folder,
    role: "check",
    env,
  })
  let text = ""
  child.stdout.setEncoding("utf8").on("data", (chunk) => {
    text = mask(text + chunk).slice(-LAST_CHARACTERS)
  })
  const outputRead = once(child.stdout, "end").catch(() => {})
  // A check that kills its own process group leaves no exit code.
  const reported = Promise.race([once(child.stderr, "data"), once(child.stderr, "end")])
  const exit = yield* Effect.promise(() => reported).pipe(
    Effect.map(([code = 143]) => Number.parseInt(`${code}`, 10)),
    Effect.timeoutOrElse({ duration: limit, orElse: () => Effect.succeed(null) }),
  )
  yield* Effect.promise(() => Promise.race([outputRead, new Promise((done) => setTimeout(done, LAST_OUTPUT).unref())]))
  const lines = text.split(/[\r\n]+/).filter((line) => oneLine(line) !== "")
  const output = lines
    .slice(-LAST_LINES)
    .map((line) => shorten(mask(/^[ \t]*/.exec(line)?.[0] + oneLine(line)), LINE_LENGTH))
  return { command, exit, milliseconds: Date.now() - start, output } satisfies CheckResult
}, Effect.scoped)

/** The files are read each time, since the user may add a key while the run lasts. */
function maskFor(folders: ReadonlyArray<string>): (text: string) => string {
  const read = (path: string) =>
    Result.getOrElse(
      Result.try(() => parseEnv(readFileSync(path, "utf8"))),
      () => ({}),
    )
  const files = [...new Set(folders.flatMap(upToRepository))]
    .filter((folder) => existsSync(folder))
    .flatMap((folder) => readdirSync(folder).flatMap((name) => (ENV_FILE.test(name) ? [join(folder, name)] : [])))
  const variables = [process.env, ...files.map(read)].flatMap((env) => Object.entries<string | undefined>(env))
  const values = variables.flatMap(([name, value = ""]) =>
    SECRET_NAME.test(name) ? value.split(/\r?\n/) : (PASSWORD_IN_URL.exec(value)?.[1] ?? []),
  )
  // The longest come first, so that a secret which holds another is masked whole.
  const secrets = values
    .filter((value) => value.length >= SHORTEST_SECRET)
    .sort((one, other) => other.length - one.length)
  return (text) => secrets.reduce((masked, secret) => masked.replaceAll(secret, "***"), text)
}

/** Returns a folder and, if it is in a repository, those above it up to the top. */
function upToRepository(folder: string): ReadonlyArray<string> {
  const above = folder.split("/").map((_, at, steps) => steps.slice(0, steps.length - at).join("/") || "/")
  const top = above.findIndex((one) => existsSync(join(one, ".git")))
  return above.slice(0, Math.max(top, 0) + 1)
}

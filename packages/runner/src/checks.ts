// Runs a plan's checks as a terminal with no input would: as the user, one after another, in a given folder.
import { once } from "node:events"
import { readdirSync, readFileSync } from "node:fs"
import { join } from "node:path"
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
  /** `limit` is in milliseconds. The secrets are those of our environment, and of the .env files in `project`. */
  static layer(limit: number, project: string): Layer.Layer<Checks> {
    return Layer.sync(Checks, () => {
      const secrets = secretsOf(project)
      const mask = (text: string): string => secrets.reduce((masked, secret) => masked.replaceAll(secret, "***"), text)
      return { mask, run: (command, folder, env) => runCheck({ command, folder, env, limit, mask }) }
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

/** The longest come first, so that a secret which holds another is masked whole. */
function secretsOf(project: string): ReadonlyArray<string> {
  const names = readdirSync(project).filter((name) => /^\.env(?:\.(?!example|sample|template)|$)/.test(name))
  const read = (name: string) =>
    Result.getOrElse(
      Result.try(() => parseEnv(readFileSync(join(project, name), "utf8"))),
      () => ({}),
    )
  const variables = [process.env, ...names.map(read)].flatMap((env) => Object.entries<string | undefined>(env))
  const values = variables.flatMap(([name, value = ""]) =>
    SECRET_NAME.test(name) ? value.split(/\r?\n/) : (/:\/\/[^/:@\s]*:([^@\s]+)@/.exec(value)?.[1] ?? []),
  )
  return values.filter((value) => value.length >= SHORTEST_SECRET).sort((one, other) => other.length - one.length)
}

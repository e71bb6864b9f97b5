// Starts a program so that it cannot outlive us. Beside it waits a small shell that holds one end of a pipe. When our
// end closes, by our choice or because we were killed, that shell ends the program with all that it has started.
import { spawn } from "node:child_process"
import { randomBytes } from "node:crypto"
import { once } from "node:events"
import { constants } from "node:os"
import type { Readable, Writable } from "node:stream"
import { setTimeout } from "node:timers/promises"
import * as Effect from "effect/Effect"

export interface Program {
  readonly command: string
  readonly args: ReadonlyArray<string>
  readonly input?: string
  /** Milliseconds. */
  readonly limit: number
  /** What our other programs have left in the background is ended along with this one. */
  readonly endsLeftovers?: boolean
  read(stdout: Readable, stderr: Readable): void
}

/** A variable that our programs hand down. It tells a process as ours when its parent is gone. */
const MARK = `OPENCODE_TODO_RUN_${randomBytes(16).toString("hex")}`

/**
 * OpenCode gives each command a process group of its own, so the groups are found by descent from the program, or from a
 * process with the mark. We may be running on the Bun inside OpenCode, by a variable that would turn the OpenCode that
 * we start into Bun as well.
 */
const GUARDED = `
mark=$1; shift
guard() {
  trap "" TERM
  read -r _ <&3
  groups=$(ps "ax\${mark:+eww}" -o pid= -o ppid= -o pgid= -o args= | awk -v root=$$ -v mark="$mark" '
    { parent[$1] = $2; group[$1] = $3; ours[$1] = $3 == root || (mark && index($0, mark)) }
    END { for (pid in parent) for (at = pid + 0; at > 1; at = parent[at]) if (ours[at]) {
      if (group[pid] > 1 && group[pid] != root) print -group[pid]
      break
    } }' | sort -u)
  kill -s TERM -- $groups -$$
  for _ in 1 2 3 4 5 6 7 8 9 10; do for one in $$ $groups; do kill -s 0 -- $one && sleep 0.2 && break; done; done
  kill -s KILL -- $groups -$$
}
(guard >/dev/null 2>&1 &)
unset BUN_BE_BUN
exec "$@" 3<&-`

/** How long to wait for the last output, which a daemon that has left the program's family may hold open for good. */
const LAST_OUTPUT = 1000

/** Gives the exit code as a shell would, or nothing if the program was ended at its limit. */
export function runProgram(program: Program): Effect.Effect<number | undefined> {
  const { command, args, input = "", limit, endsLeftovers, read } = program
  const mark = endsLeftovers ? MARK : ""
  const start = Effect.sync(() => {
    const child = spawn("sh", ["-c", GUARDED, "opencode-todo", mark, command, ...args], {
      detached: true,
      env: { ...process.env, [MARK]: "1" },
      stdio: ["pipe", "pipe", "pipe", "pipe"],
    })
    const guard = child.stdio[3] as Readable & Writable
    // A program may exit without reading its input, or take the guard with it.
    for (const pipe of [child.stdin, guard]) pipe.on("error", () => {})
    child.stdin.end(input)
    read(child.stdout, child.stderr)
    const closed = (stream: Readable): Promise<void> => new Promise((resolve) => stream.once("close", resolve))
    return {
      child,
      guard,
      exited: once(child, "exit") as Promise<[number | null, NodeJS.Signals]>,
      guardGone: closed(guard.resume()),
      outputRead: Promise.all([closed(child.stdout), closed(child.stderr)]),
    }
  })
  return Effect.acquireUseRelease(
    start,
    ({ exited }) =>
      Effect.promise(() => exited).pipe(
        Effect.map(([code, signal]) => code ?? 128 + constants.signals[signal]),
        Effect.timeoutOrElse({ duration: limit, orElse: () => Effect.undefined }),
      ),
    ({ child, guard, guardGone, outputRead }) =>
      Effect.promise(async () => {
        guard.write("\n")
        await guardGone
        await Promise.race([outputRead, setTimeout(LAST_OUTPUT, undefined, { ref: false })])
        for (const pipe of child.stdio) pipe?.destroy()
      }),
  )
}

/** What a program leaves in the background may be a server that a later one needs, so it lasts until the scope closes. */
export const endLeftoversOnClose = Effect.forkScoped(
  runProgram({ command: "sleep", args: ["1000000000"], limit: Infinity, endsLeftovers: true, read: () => {} }),
  { startImmediately: true },
)

const CAPTURE_LIMIT = 600_000

/** For a program whose output is short. Standard error is a part of it. */
export function capture(
  command: string,
  args: ReadonlyArray<string>,
): Effect.Effect<{ readonly ok: boolean; readonly output: string }> {
  return Effect.suspend(() => {
    const chunks: Array<Buffer> = []
    const read: Program["read"] = (...pipes) => {
      for (const pipe of pipes) pipe.on("data", (chunk) => chunks.push(chunk))
    }
    return Effect.map(runProgram({ command, args, limit: CAPTURE_LIMIT, read }), (exit) => ({
      ok: exit === 0,
      output: Buffer.concat(chunks).toString(),
    }))
  })
}

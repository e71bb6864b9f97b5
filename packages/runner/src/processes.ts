// Starting programs so that none outlives the command. Each gets a variable, which all that it starts inherits, and by
// which they are found again. A small shell waits on a pipe from us, and ends them all when it closes, even at SIGKILL.
import { type ChildProcessByStdio, spawn } from "node:child_process"
import { randomBytes } from "node:crypto"
import { once } from "node:events"
import type { Readable, Writable } from "node:stream"
import * as Effect from "effect/Effect"
import type * as Scope from "effect/Scope"
import { CommandError } from "./error.ts"

/** Whom a process works for. Those of one role can be ended together. */
export type Role = "host" | "model" | "check"
export type Child = ChildProcessByStdio<Writable, Readable, Readable>

export interface Program {
  readonly command: string
  readonly args: ReadonlyArray<string>
  readonly folder: string
  readonly role: Role
  readonly env?: NodeJS.ProcessEnv
}

export const MARK = `OPENCODE_TODO_RUN_${randomBytes(16).toString("hex")}`

/**
 * Ends the processes whose variable $1 starts with $2, and their process groups, which hold those that cleared their
 * environment. Exits with 1 if there were none. Linux shows the variables in /proc, and macOS through `ps`.
 */
const SWEEP = `
marked() {
  if [ -r /proc/self/environ ]; then
    for path in $(grep -ls "$1=$2" /proc/[0-9]*/environ); do
      read -r stat <"\${path%environ}stat" && set -- "$1" "$2" \${stat##*) } && echo "\${stat%% *} -$5"
    done
  else
    ps axeww -o pid= -o pgid= -o args= | awk -v name="$1" -v role="$2" 'index($0, name "=" role) { print $1, -$2 }'
  fi | grep -v -- ' -[01]$'
}
found=$(marked "$1" "$2") || exit 1
kill -TERM $found
for _ in 1 2 3 4 5 6 7 8 9 10 11 12 13 14 15 16 17 18 19 20; do marked "$1" "$2" || break; sleep 0.1; done
kill -KILL $found $(marked "$1" "$2")
exit 0`

/** Ends all programs when the scope closes, or when we are killed. It then touches `witness`, to show when that was. */
export function guardProcesses(witness = ""): Effect.Effect<void, CommandError, Scope.Scope> {
  const script = `trap "" INT TERM HUP; read -r _; (${SWEEP}); [ -z "$3" ] || touch -c "$3"`
  const start = started("sh", () =>
    spawn("sh", ["-c", script, "opencode-todo", MARK, "", witness], {
      detached: true,
      stdio: ["pipe", "ignore", "ignore"],
    }),
  )
  const stop = (guard: Effect.Success<typeof start>) =>
    Effect.promise(async () => {
      guard.stdin.on("error", () => {}).end()
      if (guard.exitCode === null && guard.signalCode === null) await once(guard, "exit")
    })
  return Effect.asVoid(Effect.acquireRelease(start, stop))
}

/** Ends whatever still runs in this role, and returns whether there was anything. */
export function endProcesses(role: Role): Effect.Effect<boolean> {
  return Effect.promise(async () => {
    const [code] = await once(
      spawn("sh", ["-c", SWEEP, "opencode-todo", MARK, role], { detached: true, stdio: "ignore" }),
      "exit",
    )
    return code === 0
  })
}

/** Starts a program without a terminal. When the scope closes, it is ended with everything else of its role. */
export function startProgram({
  command,
  args,
  folder,
  role,
  env,
}: Program): Effect.Effect<Child, CommandError, Scope.Scope> {
  // We may be running on the Bun inside OpenCode, by a variable that would turn the OpenCode that we start into Bun too.
  const variables = { ...process.env, BUN_BE_BUN: undefined, PWD: folder, [MARK]: role, ...env }
  const start = started(command, () => spawn(command, args, { cwd: folder, detached: true, env: variables }))
  return Effect.acquireRelease(
    Effect.tap(start, (child) => Effect.sync(() => child.stdin.on("error", () => {}))),
    (child) =>
      Effect.map(endProcesses(role), () => {
        child.kill("SIGKILL")
        for (const pipe of child.stdio) pipe?.destroy()
      }),
  )
}

function started<A extends ReturnType<typeof spawn>>(command: string, start: () => A): Effect.Effect<A, CommandError> {
  return Effect.tryPromise({
    try: async () => {
      const child = start()
      await once(child, "spawn")
      return child
    },
    catch: (error) => {
      const advice = command === "sh" ? " It needs a POSIX shell. On Windows, run it inside WSL." : ""
      return new CommandError({
        message: `'${command}' cannot be started (${(error as NodeJS.ErrnoException).code}).${advice}`,
      })
    },
  })
}

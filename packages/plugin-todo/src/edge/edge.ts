// The only place where the plugin runs Effect inside a host. Every hook returns within a time limit, and never throws.
import * as Cause from "effect/Cause"
import * as Effect from "effect/Effect"
import * as Exit from "effect/Exit"
import * as Layer from "effect/Layer"
import * as ManagedRuntime from "effect/ManagedRuntime"
import * as Predicate from "effect/Predicate"
import * as Result from "effect/Result"
import { PermissionNeeded } from "#core/files/access"
import { Host, HostError } from "#core/host/host"
import { Refusal } from "#core/input/refusal"
import { type Core, layer } from "#core/loop/layer"
import { SessionRunLoop } from "#core/loop/run-loop"
import type { Decoded, Options } from "#core/options"
import { Recent } from "#core/recent"
import { defaultPath } from "#core/storage/database"
import { type Owner, Store } from "#core/storage/store"
import { AnnouncedCommands } from "./actions.ts"

/** Milliseconds. Each call to the host has a shorter limit of its own, so this one is a last resort. */
const HOOK_TIMEOUT = 15_000

export type Loop = SessionRunLoop["Service"]

export interface Adapter extends Omit<Host["Service"], "options" | "report" | "notify" | "directory" | "startingFile"> {
  readonly owner: Owner
  /** Tells the user of a fault. The stack of a fault in our own code is for the log alone. */
  report(message: string, stack?: string): void
}

export interface Edge {
  readonly options: Options
  readonly directory: string
  /** What is wrong with the options, for the user to read. */
  readonly optionsProblem: string | undefined
  readonly announced: AnnouncedCommands
  /** Runs work, and returns its result or its error. A fault is also reported to the user. */
  attempt<A>(work: Effect.Effect<A, unknown, Core>): Promise<Result.Result<A, Error>>
  /** Runs a hook's work. A fault is reported, and returns `undefined`. */
  run<A>(work: (loop: Loop) => Effect.Effect<A, unknown, Core>): Promise<A | undefined>
  /** Like `run`, for a hook that returns no value. */
  hook(work: (loop: Loop) => Effect.Effect<unknown, unknown, Core>): Promise<void>
  /** Each message is reported once. */
  report(message: string | undefined): void
  /** At the first call, reports what is wrong with the options, and whatever else is found. */
  checkInstallation(find: () => Promise<ReadonlyArray<string | false | undefined>>): Promise<void>
  close(): Promise<void>
}

export function connect(
  { options, problems }: Decoded,
  adapter: Adapter,
  { patience = HOOK_TIMEOUT, path = defaultPath() }: { readonly patience?: number; readonly path?: string } = {},
): Edge {
  const reported = new Recent<true>()
  const report = (message: string | undefined, stack?: string): void => {
    if (message === undefined || reported.has(message)) return
    reported.set(message, true)
    adapter.report(message, stack)
  }
  const startingFile = process.env.OPENCODE_TODO_FILE?.trim() || undefined
  const runtime = ManagedRuntime.make(
    Layer.provideMerge(layer, [
      Layer.succeed(Host, {
        ...adapter,
        options,
        report,
        notify: adapter.report,
        directory: adapter.owner.directory,
        startingFile,
      }),
      Store.layer(path, adapter.owner),
    ]),
  )
  const running = new Set<Promise<unknown>>()

  const attempt = async <A>(work: Effect.Effect<A, unknown, Core>): Promise<Result.Result<A, Error>> => {
    const tooLate = (): Effect.Effect<never, Error> => Effect.fail(new Error("The host did not answer in time."))
    const promise = runtime.runPromiseExit(Effect.timeoutOrElse(work, { duration: patience, orElse: tooLate }))
    running.add(promise)
    const exit = await promise
    running.delete(promise)
    if (Exit.isSuccess(exit)) return Result.succeed(exit.value)
    const thrown = Cause.squash(exit.cause)
    const error = Predicate.isError(thrown) ? thrown : new Error(JSON.stringify(thrown))
    if (!(error instanceof Refusal || error instanceof PermissionNeeded))
      report(error.message, Cause.hasDies(exit.cause) ? Cause.pretty(exit.cause) : undefined)
    return Result.fail(error)
  }

  const optionsProblem = problems.join(" ") || undefined
  let isChecked = false
  const checkInstallation: Edge["checkInstallation"] = async (find) => {
    if (isChecked) return
    isChecked = true
    const found = Result.getOrElse(await attempt(Effect.promise(find)), () => [])
    // As one message, since a toast replaces the one before it.
    report([optionsProblem, ...found].filter(Boolean).join(" ") || undefined)
  }

  return {
    options,
    directory: adapter.owner.directory,
    optionsProblem,
    announced: new AnnouncedCommands(),
    attempt,
    run: async (work) => Result.getOrUndefined(await attempt(SessionRunLoop.use(work))),
    hook: async (work) => void (await attempt(SessionRunLoop.use(work))),
    report,
    checkInstallation,
    close: async () => {
      // A command such as `opencode session delete` exits right after its event.
      await Promise.all(running)
      await runtime.dispose()
    },
  }
}

const HOST_CALL_TIMEOUT = "4 seconds"

/** A call to the host, which can fail or never answer. `purpose` completes "OpenCode could not …". */
export function callHost<A>(purpose: string, call: () => Promise<A>): Effect.Effect<A, HostError> {
  const failure = (cause: unknown): HostError =>
    new HostError({
      message: `OpenCode could not ${purpose}: ${(Predicate.isError(cause) && cause.message) || JSON.stringify(cause)}`,
      cause,
    })
  return Effect.tryPromise({ try: call, catch: failure }).pipe(
    Effect.timeoutOrElse({
      duration: HOST_CALL_TIMEOUT,
      orElse: () => Effect.fail(failure(new Error("it did not answer in time."))),
    }),
  )
}

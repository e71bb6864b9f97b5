// A plan's journal: a file with one event a line, in a folder of our own that also holds the plan's checkpoints.
// The first line names the format. A last line without its end was cut off by a kill, and never happened.
import { hash, randomUUID } from "node:crypto"
import * as fs from "node:fs"
import { basename, join, resolve } from "node:path"
import * as Clock from "effect/Clock"
import * as Context from "effect/Context"
import * as Effect from "effect/Effect"
import * as Layer from "effect/Layer"
import * as Option from "effect/Option"
import * as Schema from "effect/Schema"
import type * as Scope from "effect/Scope"
import { realPath } from "#core/paths"
import { type Client, openSQLite } from "#core/storage/sqlite"
import { type CommandError, orFail, refuse } from "./error.ts"
import { Event, FORMAT, type NewEvent } from "./events.ts"
import { runsFolder } from "./link.ts"
import { fold, INITIAL, type State } from "./state.ts"

/** Is shown each event once it is stored, with the state before and after it. */
export type Observer = (event: Event, state: State, before: State) => void

export class Journal extends Context.Service<
  Journal,
  {
    readonly folder: string
    state(): State
    record(event: NewEvent): Effect.Effect<void, CommandError>
    /** When the last run was last known to be alive. */
    readonly lastAlive: number
  }
>()("opencode-plugin-todo/Journal") {
  static layer(folder: string, observe: Observer): Layer.Layer<Journal, CommandError> {
    return Layer.effect(Journal, open(folder, observe))
  }
}

/** Returns the run's present state. */
export const currentState: Effect.Effect<State, never, Journal> = Journal.useSync((journal) => journal.state())

export function record(event: NewEvent): Effect.Effect<void, CommandError, Journal> {
  return Journal.use((journal) => journal.record(event))
}

const CANNOT_STORE = "The run's journal cannot be written"
const DAYS_KEPT = 30
const decodeHeader = Schema.decodeUnknownOption(Schema.fromJsonString(Schema.Struct({ format: Schema.Int })))
const decodeEvent = Schema.decodeUnknownOption(Schema.fromJsonString(Event))

export const journalIn = (folder: string): string => join(folder, "journal.jsonl")
export const checkpointsIn = (folder: string): string => join(folder, "checkpoints")

/** A link named after the plan's path leads to its folder, so that the folder can follow a plan that is moved. */
function linkTo(path: string, kind: "plan" | "worktree" | "latest"): string {
  return join(runsFolder(), `${hash("sha256", realPath(resolve(path)))}.${kind}`)
}

function setLink(link: string, folder: string): void {
  const made = `${link}.${randomUUID()}`
  fs.symlinkSync(basename(folder), made)
  fs.renameSync(made, link)
}

/** Returns the plan's folder, and makes it if there is none or with `anew`. Runs in a worktree have one of their own. */
export function folderFor(
  file: string,
  kind: "plan" | "worktree" = "plan",
  anew = false,
): Effect.Effect<string, CommandError> {
  return orFail(CANNOT_STORE, () => {
    const link = linkTo(file, kind)
    if (anew || !fs.existsSync(link)) {
      const folder = join(runsFolder(), randomUUID())
      fs.mkdirSync(folder, { recursive: true, mode: 0o700 })
      setLink(link, folder)
    }
    return fs.realpathSync(link)
  })
}

/** Notes which plan was last run in a project, for `latestFolderIn`. */
export function rememberRun(project: string, folder: string): Effect.Effect<void, CommandError> {
  return orFail(CANNOT_STORE, () => setLink(linkTo(project, "latest"), folder))
}

export function latestFolderIn(project: string): string | undefined {
  const link = linkTo(project, "latest")
  return fs.existsSync(journalIn(link)) ? link : undefined
}

export function followPlan(from: string, to: string): Effect.Effect<void, CommandError> {
  const link = linkTo(from, "plan")
  return orFail(CANNOT_STORE, () => void (fs.existsSync(link) && fs.renameSync(link, linkTo(to, "plan"))))
}

/** Returns the folder of the plan's latest run, if it has been run. */
export function latestFolder(file: string): string | undefined {
  const changed = (link: string): number => fs.statSync(journalIn(link), { throwIfNoEntry: false })?.mtimeMs ?? 0
  const links = [linkTo(file, "plan"), linkTo(file, "worktree")].filter(changed)
  return links.sort((one, other) => changed(other) - changed(one))[0]
}

export const readJournal = Effect.fn("Journal.read")(function* (folder: string) {
  const path = journalIn(folder)
  const bytes = yield* orFail(`The journal ${path} cannot be read`, () => fs.readFileSync(path))
  const length = bytes.lastIndexOf("\n") + 1
  const [header, ...lines] = bytes.toString("utf8", 0, length).split("\n").slice(0, -1)
  const damaged = (line: number) =>
    refuse(`The journal ${path} is damaged at line ${line}. Move it away to start afresh.`)
  const format = header === undefined ? FORMAT : Option.getOrUndefined(decodeHeader(header))?.format
  if (format === undefined) return yield* damaged(1)
  if (format > FORMAT) return yield* refuse(`The journal ${path} was written by a newer release. Update opencode-todo.`)
  let state = INITIAL
  for (const [index, line] of lines.entries()) {
    const event = Option.getOrUndefined(decodeEvent(line))
    if (!event) return yield* damaged(index + 2)
    state = fold(state, event)
  }
  return { state, length }
})

/** Holds SQLite's lock on an empty file until the scope closes. The system gives it up however the process ends. */
export const lock = Effect.fnUntraced(function* (folder: string, file: string) {
  const acquire = orFail(CANNOT_STORE, () => tryLock(folder, 500))
  const held = yield* Effect.acquireRelease(acquire, (client) => Effect.sync(() => client?.close(true)))
  if (!held) return yield* refuse(`Another run is working on ${file}. Wait for it, or end it.`)
})

export function isLocked(folder: string): Effect.Effect<boolean, CommandError> {
  return orFail("The run's lock cannot be read", () => {
    const client = tryLock(folder, 0)
    client?.close(true)
    return client === undefined
  })
}

function tryLock(folder: string, patience: number): Client | undefined {
  const client = openSQLite(join(folder, "lock"))
  try {
    client.run(`PRAGMA busy_timeout = ${patience}; PRAGMA journal_mode = OFF; BEGIN IMMEDIATE`)
    return client
  } catch (error) {
    client.close(true)
    if (/is locked/.test((error as Error).message)) return undefined
    throw error
  }
}

const open = Effect.fnUntraced(function* (
  folder: string,
  observe: Observer,
): Effect.fn.Return<Journal["Service"], CommandError, Scope.Scope> {
  const path = journalIn(folder)
  const file = yield* Effect.acquireRelease(
    orFail(CANNOT_STORE, () => fs.openSync(path, "a", 0o600)),
    (file) => Effect.sync(() => fs.closeSync(file)),
  )
  const lastAlive = fs.fstatSync(file).mtimeMs
  let { state, length } = yield* readJournal(folder)
  const append = (value: object): Effect.Effect<void, CommandError> =>
    orFail(CANNOT_STORE, () => {
      const line = `${JSON.stringify(value)}\n`
      // This drops half a line that a kill or a full disk has left.
      fs.ftruncateSync(file, length)
      fs.appendFileSync(file, line)
      length += Buffer.byteLength(line)
    })
  if (length === 0) yield* append({ format: FORMAT })
  yield* orFail("Old checkpoints cannot be cleared", () => clearOldCheckpoints(folder))

  const store = Effect.fnUntraced(function* (newEvent: NewEvent) {
    const event = { ...newEvent, time: yield* Clock.currentTimeMillis } as Event
    const before = state
    yield* append(event)
    state = fold(before, event)
    observe(event, state, before)
  }, Effect.uninterruptible)
  return { folder, lastAlive, state: () => state, record: store }
})

function clearOldCheckpoints(own: string): void {
  for (const entry of fs.readdirSync(runsFolder(), { withFileTypes: true })) {
    const folder = join(runsFolder(), entry.name)
    const journal =
      entry.isDirectory() && entry.name !== basename(own) && fs.statSync(journalIn(folder), { throwIfNoEntry: false })
    if (journal && Date.now() - journal.mtimeMs > DAYS_KEPT * 86_400_000)
      fs.rmSync(checkpointsIn(folder), { recursive: true, force: true })
  }
}

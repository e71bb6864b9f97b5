// Whose change is it? It is the model's if its edit tool made it, or if it happened while one of its commands ran.
// Any other is the user's. A checkpoint before and after each call of the model's tells them apart.
import { existsSync, lstatSync, readFileSync, rmSync, writeFileSync } from "node:fs"
import { basename, join, relative, resolve } from "node:path"
import * as Effect from "effect/Effect"
import * as Result from "effect/Result"
import { realPath } from "#core/paths"
import type { Job } from "./contract/plan.ts"
import { isCovered, NAMES_PROGRAMS, programsOf, withProgramAsItWas } from "./contract/programs.ts"
import { orFail, refuse } from "./error.ts"
import type { Change } from "./events.ts"
import { currentState, Journal, record } from "./journal.ts"
import { isAsKnown, takeInEdits, waitForSave } from "./plan-file.ts"
import { type Attempt, jobInHand, type State, shownPath } from "./state.ts"
import { Workspace } from "./workspace/workspace.ts"

/** Git writes a line to the file that GIT_TRACE names for each of its commands, also from a script or an alias. */
const DISCARDING_COMMAND = /built-in: git (?:checkout|restore|switch|reset|stash|clean|read-tree)/
const STASH_COMMAND = /built-in: git stash(?! (?:list|show|drop|clear))( pop| apply)?/g
const NAMES_ITS_PROGRAM_INDIRECTLY = /npm|yarn|bun|make|--run/

export const gitTrace = Journal.useSync(({ folder }) => join(folder, "git-trace"))

interface Circumstances {
  /** The model's turn goes on. */
  readonly inTurn?: boolean
  /** After a kill, the calls that were running can only have changed files up to this time. */
  readonly callsEnded?: number
  /** Files whose changes count as the model's in any case. */
  readonly alsoModels?: ReadonlyArray<string>
}

/** Takes a checkpoint, and records what has changed. Returns the problem if the user has left the plan unreadable. */
export const takeStock = Effect.fnUntraced(function* ({ inTurn, callsEnded, alsoModels = [] }: Circumstances = {}) {
  const { checkpoints, root, folder } = yield* Workspace
  const { tree: last, calls, moves } = yield* currentState
  const tree = yield* checkpoints.take()
  const changes = last ? yield* checkpoints.between(last, tree) : []
  const wasInTime = (path: string): boolean => callsEnded === undefined || changedAt(path) <= callsEnded
  const newPaths = changes.flatMap(({ path, before }) => (before === null ? [join(root, path)] : []))
  const isStashed = yield* isPlanStashed
  const byCommand = (path: string): boolean => (calls?.hasCommand === true || isStashed) && wasInTime(path)
  const problem = isStashed && inTurn ? undefined : yield* takeInEdits(byCommand, newPaths)

  const plans = (yield* currentState).planFiles.map((file) => relative(root, resolve(folder, file)))
  const moved = new Map(moves.map(({ path, after }) => [path, after]))
  const isModels = ({ path, after }: Change): boolean =>
    moved.get(path) === after ||
    alsoModels.includes(path) ||
    ((calls?.hasCommand || calls?.editing.includes(path)) === true && wasInTime(join(root, path)))
  const work = changes.filter(({ path }) => !plans.includes(path))
  const { model = [], user = [] } = Object.groupBy(work, (change) => (isModels(change) ? "model" : "user"))
  const byGit = calls?.hasCommand === true && DISCARDING_COMMAND.test(yield* gitCommands)
  if (tree !== last || moves.length > 0)
    yield* record({ type: "changed", tree, model, user: user.map(({ path }) => path), byGit })
  return problem
})

/** Records which calls of the model's are running. Once no command is, what git did for the last ones is forgotten. */
export const recordCalls = Effect.fnUntraced(function* (running: ReadonlyArray<ReadonlyArray<string> | undefined>) {
  const hasCommand = running.includes(undefined)
  if (running.length > 0 || (yield* currentState).calls)
    yield* record({ type: "calls", hasCommand, editing: running.flatMap((files) => files ?? []) })
  if (!hasCommand && !(yield* isPlanStashed)) rmSync(yield* gitTrace, { force: true })
})

/** The plan's ticks are in the model's stash. Putting them back before its turn ends would make `git stash pop` fail. */
export const isPlanStashed = Effect.gen(function* () {
  const stashes = [...(yield* gitCommands).matchAll(STASH_COMMAND)]
  return stashes.length > 0 && stashes.at(-1)?.[1] === undefined && !isAsKnown(yield* currentState)
})

const gitCommands = Effect.map(gitTrace, (path) => (existsSync(path) ? readFileSync(path, "latin1") : ""))

/** A file that is gone has no time, and may have gone at any. */
function changedAt(path: string): number {
  return Result.getOrUndefined(Result.try(() => lstatSync(path).ctimeMs)) ?? 0
}

/** Takes in the user's edits of the plan, which has to be readable before the run decides anything. */
export const requirePlan = Effect.gen(function* () {
  if (!(yield* takeInEdits(() => false, []))) return
  yield* waitForSave
  const problem = yield* takeStock()
  if (!problem) return
  const copy = join((yield* Journal).folder, "plan.md")
  const { source } = (yield* currentState).plan
  yield* orFail("The plan cannot be saved", () => writeFileSync(copy, source))
  return yield* refuse(
    `${problem} Mend it, and the same command goes on. The last version that the run read is in ${copy}.`,
  )
})

/** Changes files on the model's behalf. The journal has the moves first, so that a run that is killed loses none. */
export const move = Effect.fnUntraced(function* (moves: ReadonlyArray<Change>, putBack: ReadonlyArray<string> = []) {
  yield* record({ type: "moving", moves, putBack })
  yield* (yield* Workspace).checkpoints.apply(moves)
  if (moves.length > 0) yield* takeStock()
})

/** Undoes what is not the model's to do: discarding uncommitted work, and changing a check's own program. */
export const restore = Effect.gen(function* () {
  const before = (yield* currentState).attempt
  if (before && before.gitPaths.length > 0) yield* restoreUncommitted(before)
  const state = yield* currentState
  if (state.attempt) yield* restorePrograms(state, state.attempt, jobInHand(state))
})

/**
 * Makes the uncommitted changes again in each file that a git command has touched. It waits for the end of the turn, since
 * the model may yet take them out of its stash.
 */
const restoreUncommitted = Effect.fnUntraced(function* ({ changes, gitPaths, head }: Attempt) {
  const workspace = yield* Workspace
  const state = yield* currentState
  const moves: Array<Change> = []
  for (const { path, before, after } of changes.filter((change) => gitPaths.includes(change.path))) {
    const committed = head === null ? null : yield* workspace.versionIn(head, path)
    const merged = yield* workspace.checkpoints.merge({ path, before: committed, after: before }, after)
    const isOnlyReset =
      merged === undefined && (yield* workspace.head) === head && after === (yield* workspace.versionIn(null, path))
    const restored = isOnlyReset ? before : merged
    if (restored === undefined) {
      const text = `After a git command, the model changed the uncommitted work in ${shownPath(state, path)}. The item's diff has what the file held before.`
      yield* record({ type: "notice", text })
    } else if (restored !== after) moves.push({ path, before: after, after: restored })
  }
  const names = moves
    .map(({ path }) => shownPath(state, path))
    .slice(0, 10)
    .join(", ")
  if (names)
    yield* record({
      type: "notice",
      text: `A git command of the model's discarded uncommitted work, which was put back: ${names}.`,
    })
  yield* move(moves)
})

const restorePrograms = Effect.fnUntraced(function* (state: State, { changes }: Attempt, job: Job | undefined) {
  const { checkpoints, root, folder } = yield* Workspace
  const mayChange = (path: string, owner: Job | undefined): boolean =>
    isCovered(shownPath(state, path), owner?.mayChange ?? [])
  const edited = changes.filter(({ path, before }) => before !== null && !mayChange(path, job))
  if (edited.length === 0) return
  const textOf = (version: string | null) => Effect.map(checkpoints.read(version), (bytes) => bytes?.toString())
  const earlier = new Map<string, string | undefined>()
  for (const { path, before } of changes)
    if (NAMES_PROGRAMS.test(path)) earlier.set(join(root, path), yield* textOf(before))
  const read = (path: string): string | undefined =>
    earlier.has(path) ? earlier.get(path) : Result.getOrUndefined(Result.try(() => readFileSync(path, "utf8")))

  // The programs of other jobs' checks are held too, unless such a job may change its own, or this job names the file.
  const isNamed = (path: string): boolean =>
    job?.boxes.some(({ content, details }) => `${content}\n${details}`.includes(basename(path))) === true
  const isHeldFor = (owner: Job | undefined, path: string): boolean =>
    owner === undefined || owner === job || !(mayChange(path, owner) || isNamed(path))
  const owners = new Map(
    [...state.plan.jobs, ...(job ? [job] : [])].flatMap((owner) =>
      owner.checks.map((command) => [command, owner] as const),
    ),
  )
  const commands = [...new Set([...owners.keys(), ...state.settings.verify])]
  const mayConcern = (command: string): boolean =>
    job?.checks.includes(command) ||
    NAMES_ITS_PROGRAM_INDIRECTLY.test(command) ||
    edited.some(({ path }) => command.includes(basename(path)))
  const programs = commands
    .filter(mayConcern)
    .flatMap((command) =>
      programsOf(command, folder, read).map((program) => ({ ...program, owner: owners.get(command) })),
    )

  const moves: Array<Change> = []
  for (const { path, before, after } of edited) {
    const held = programs.filter(
      (one) => [one.path, realPath(one.path)].includes(join(root, path)) && isHeldFor(one.owner, path),
    )
    if (held.length === 0) continue
    const old = (yield* textOf(before)) ?? ""
    const present = yield* textOf(after)
    const text = held.reduce((result, program) => withProgramAsItWas(program, old, result), present)
    // A script that was only made executable is the same program.
    if (text === present || text === undefined) continue
    moves.push({ path, before: after, after: text === old ? before : yield* checkpoints.write(text, before) })
  }
  if (moves.length > 0)
    yield* move(
      moves,
      moves.map(({ path }) => path),
    )
})

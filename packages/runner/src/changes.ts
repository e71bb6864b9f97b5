// Whose change is it? It is the model's if its edit tool made it, or if it happened while one of its commands ran.
// Any other is the user's. A checkpoint before and after each call of the model's tells them apart.
import { existsSync, lstatSync, readFileSync, rmSync, writeFileSync } from "node:fs"
import { join, relative, resolve } from "node:path"
import * as Effect from "effect/Effect"
import * as Result from "effect/Result"
import { orFail, refuse } from "./error.ts"
import type { Change } from "./events.ts"
import { currentState, Journal, record } from "./journal.ts"
import { planPath, takeInEdits, waitForSave } from "./plan-file.ts"
import { shownPaths } from "./state.ts"
import { Workspace } from "./workspace/workspace.ts"

/** Git writes a line to the file that GIT_TRACE names for each of its commands, also from a script or an alias. */
const DISCARDING_COMMAND =
  /built-in: git (?:(?:checkout|switch)(?! (?:-q )?-q?[bc] \S+$)|restore|reset.* --(?:hard|merge|keep)|stash(?! (?:list|show|drop))|clean|read-tree)/m
const STASH_COMMAND = /built-in: git stash(?! (?:list|show|drop|clear))( pop| apply)?/g

export const gitTrace = Journal.useSync(({ folder }) => join(folder, "git-trace"))

interface Circumstances {
  /** After a kill, the calls that were running can only have changed files up to this time. */
  readonly callsEnded?: number
  /** Files whose changes count as the model's in any case. */
  readonly alsoModels?: ReadonlyArray<string>
}

/** Takes a checkpoint, and records what has changed. Returns the problem if the user has left the plan unreadable. */
export const takeStock = Effect.fnUntraced(function* ({ callsEnded, alsoModels = [] }: Circumstances = {}) {
  const { checkpoints, root, folder } = yield* Workspace
  const { tree: last, calls, moves, attempt } = yield* currentState
  const tree = yield* checkpoints.take()
  const changes = last ? yield* checkpoints.between(last, tree) : []
  const wasInTime = (path: string): boolean => callsEnded === undefined || changedAt(path) <= callsEnded
  const newPaths = changes.flatMap(({ path, before }) => (before === null ? [join(root, path)] : []))
  const byGit = calls?.hasCommand === true && DISCARDING_COMMAND.test(yield* gitCommands)
  const byCommand = (path: string): boolean => calls?.hasCommand === true && wasInTime(path)
  const problem = yield* takeInEdits(byCommand, newPaths, byGit ? yield* planInGit : [])

  const plans = (yield* currentState).planFiles.map((file) => relative(root, resolve(folder, file)))
  const moved = new Map(moves.map(({ path, after }) => [path, after]))
  const isModels = ({ path, before, after }: Change): boolean =>
    moved.get(path) === after ||
    alsoModels.includes(path) ||
    // It wrote the file earlier, while git still ignored it.
    (before === null && calls !== undefined && attempt?.edited.includes(path) === true) ||
    ((calls?.hasCommand || calls?.editing.includes(path)) === true && wasInTime(join(root, path)))
  const work = changes.filter(({ path }) => !plans.includes(path))
  // No checkpoint has the old place of such a file, so putting it aside would delete the user's only copy.
  const unignored = work.filter(({ path, before }) => before === null && checkpoints.wasIgnored(path))
  const { model = [], user = [] } = Object.groupBy(work, (change) =>
    isModels(change) && !unignored.includes(change) ? "model" : "user",
  )
  if (unignored.length > 0) {
    const names = shownPaths(yield* currentState, unignored)
    yield* record({
      type: "notice",
      text: `Git ignored these files under another name, and they stay as they are: ${names}.`,
    })
  }
  if (tree !== last || moves.length > 0) yield* record({ type: "changed", tree, model, user, byGit })
  return problem
})

/** Records which calls of the model's are running. When no command is left, git's trace starts anew. */
export const recordCalls = Effect.fnUntraced(function* (running: ReadonlyArray<ReadonlyArray<string> | undefined>) {
  const hasCommand = running.includes(undefined)
  if (running.length > 0 || (yield* currentState).calls)
    yield* record({ type: "calls", hasCommand, editing: running.flatMap((files) => files ?? []) })
  if (!hasCommand) rmSync(yield* gitTrace, { force: true })
})

const gitCommands = Effect.map(gitTrace, (path) => (existsSync(path) ? readFileSync(path, "latin1") : ""))

/** Returns whether the running commands have last put work into git's stash or taken it out, if they did either. */
export const stashing = Effect.map(gitCommands, (commands) => {
  const last = [...commands.matchAll(STASH_COMMAND)].at(-1)
  return last && (last[1] === undefined ? "push" : "pop")
})

/** Returns the plan as HEAD and the index have it. A git command that brings such a version back adds nothing new. */
const planInGit = Effect.gen(function* () {
  const workspace = yield* Workspace
  const path = relative(workspace.root, planPath(yield* currentState))
  const commits = path.startsWith("../") ? [] : [yield* workspace.head, null]
  const read = (commit: string | null) =>
    Effect.flatMap(workspace.versionIn(commit, path), (one) => workspace.checkpoints.read(one))
  return (yield* Effect.forEach(commits, read)).map(String)
})

/** A deleted file counts as changed long ago, and so as the model's: putting it back loses nothing. */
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
    `${problem} Mend it, and the next run goes on. The last version that the run read is in ${copy}.`,
  )
})

/** Changes files on the model's behalf. The journal has the moves first, so that a run that is killed loses none. */
export const move = Effect.fnUntraced(function* (moves: ReadonlyArray<Change>, putBack: ReadonlyArray<string> = []) {
  yield* record({ type: "moving", moves, putBack })
  yield* (yield* Workspace).checkpoints.apply(moves)
  if (moves.length > 0) yield* takeStock()
})

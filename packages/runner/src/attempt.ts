// The checks of one job: before its first turn, and after each.
import * as Effect from "effect/Effect"
import { joined } from "./attempt-state.ts"
import { takeStock } from "./changes.ts"
import { runChecks } from "./checks.ts"
import type { Job } from "./contract/plan.ts"
import { isCovered } from "./contract/programs.ts"
import { mayHoldTests, onlyAddsTests, withOldTests } from "./contract/tests.ts"
import { type Change, reversed } from "./events.ts"
import { currentState, record } from "./journal.ts"
import { planPath } from "./plan-file.ts"
import { restore } from "./restore.ts"
import { checksFor, isReady, testsChangedEarlier } from "./schedule.ts"
import { shownPath } from "./state.ts"
import { Workspace } from "./workspace/workspace.ts"

export const begin = Effect.fn("Run.begin")(function* (job: Job) {
  const workspace = yield* Workspace
  const state = yield* currentState
  const commands = checksFor(state, job)
  // A check that has just run, such as that of `--verify`, need not run again unless a file has changed since.
  const stillCurrent = Effect.map(currentState, ({ current }) =>
    current.filter(({ command }) => commands.includes(command)),
  )
  const known = (yield* stillCurrent).length > 0 ? yield* Effect.andThen(takeStock(), stillCurrent) : []
  const unknown = commands.filter((command) => !known.some((result) => result.command === command))
  if (unknown.length > 0) yield* record({ type: "busy", doing: `running the checks before "${job.title}"` })
  const before = [...known, ...(yield* runChecks(unknown, workspace.folder))]
  yield* workspace.checkpoints.fixScope(planPath(state))
  yield* takeStock()
  // The user may have edited the plan while the checks ran.
  const now = yield* currentState
  if (now.plan !== state.plan && !now.plan.jobs.some((one) => one.id === job.id && isReady(now, one))) return
  yield* record({ type: "began", job: job.id, before, head: yield* workspace.head })
})

/** Runs the checks after a turn. If existing tests have been changed, those that pass run again with the old ones. */
export const check = Effect.fn("Run.check")(function* (job: Job) {
  const { folder } = yield* Workspace
  yield* restore
  yield* record({ type: "busy", doing: "running its checks" })
  const results = yield* runChecks(checksFor(yield* currentState, job), folder)
  // A check may format the model's files, and they stay the model's.
  const alsoModels = (yield* currentState).attempt?.changes.map(({ path }) => path)
  if (results.length > 0) yield* takeStock({ alsoModels })

  const state = yield* currentState
  const changes = results.length > 0 ? (state.attempt?.changes ?? []) : []
  const own = yield* examineTests(changes, (path) => isCovered(shownPath(state, path), job.mayChange))
  const oldTests = joined(own.oldTests, testsChangedEarlier(state, job))
  const passed = results.flatMap(({ command, exit }) => (exit === 0 && oldTests.length > 0 ? [command] : []))
  const withOld = passed.length > 0 ? yield* withFilesSwapped(oldTests, runChecks(passed, folder)) : []
  yield* record({ type: "checked", results, oldTests, withOldTests: withOld, onlyAddsTests: own.onlyAddsTests })
})

/** Returns the changes that would bring the tests back as they were, and whether the work does nothing but add tests. */
const examineTests = Effect.fnUntraced(function* (
  changes: ReadonlyArray<Change>,
  mayChange: (path: string) => boolean,
) {
  const { checkpoints } = yield* Workspace
  // In this encoding any bytes come back as they were.
  const textOf = (version: string | null) => Effect.map(checkpoints.read(version), (bytes) => bytes?.toString("latin1"))
  const oldTests: Array<Change> = []
  let added = 0
  for (const { path, before, after } of changes.filter((change) => mayHoldTests(change.path))) {
    const old = yield* textOf(before)
    const present = yield* textOf(after)
    if (onlyAddsTests(path, old, present)) added++
    const text = withOldTests(path, old, present)
    if (text === present || mayChange(path)) continue
    const version = text === undefined ? null : yield* checkpoints.write(Buffer.from(text, "latin1"), before)
    oldTests.push({ path, before: after, after: version })
  }
  return { oldTests, onlyAddsTests: added > 0 && added === changes.length }
})

/** The way back is in the journal first, so the model's files return even if the run is killed meanwhile. */
const withFilesSwapped = Effect.fnUntraced(function* <A, E, R>(
  wanted: ReadonlyArray<Change>,
  work: Effect.Effect<A, E, R>,
) {
  const { checkpoints } = yield* Workspace
  const versions = yield* checkpoints.versions()
  const swaps = wanted.filter(({ path, before }) => (versions.get(path) ?? null) === before)
  if (swaps.length === 0) return []
  yield* record({ type: "moving", moves: swaps.map(reversed), putBack: [] })
  yield* record({ type: "busy", doing: "running its checks with the tests as they were" })
  const swapBack = Effect.gen(function* () {
    // A check may have written to an old test, as to a snapshot. That must not keep the model's version out.
    const found = yield* checkpoints.versions()
    const back = swaps.map(({ path, before }) => ({ path, before: found.get(path) ?? null, after: before }))
    for (const { path, before } of back.filter(
      (change, at) => ![swaps[at]?.after, change.after].includes(change.before),
    )) {
      const text = `${shownPath(yield* currentState, path)} was written while its old version was in place, and that was undone.`
      yield* record({ type: "notice", text: `${text} ${checkpoints.wayBack(before)}` })
    }
    yield* Effect.andThen(checkpoints.apply(back), takeStock())
  })
  return yield* Effect.onExit(Effect.andThen(checkpoints.apply(swaps), work), () => swapBack)
})

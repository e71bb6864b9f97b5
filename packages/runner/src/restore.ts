// Undoes what is not the model's to do: discarding uncommitted work, and changing a check's own program.
import { join } from "node:path"
import * as Effect from "effect/Effect"
import { move } from "./changes.ts"
import { changedPrograms } from "./contract/held-programs.ts"
import type { Change } from "./events.ts"
import { currentState, record } from "./journal.ts"
import { jobInHand, shownPath, shownPaths } from "./state.ts"
import { Workspace } from "./workspace/workspace.ts"

/** Makes the uncommitted changes again in each file that a git command of the model's has touched. */
export const restoreUncommitted = Effect.gen(function* () {
  const workspace = yield* Workspace
  const state = yield* currentState
  const { changes = [], byGit = [], head = null } = state.attempt ?? {}
  if (byGit.length === 0) return
  const touched = new Set(byGit.map(({ path }) => path))
  const moves: Array<Change> = []
  for (const { path, before, after } of changes.filter((change) => touched.has(change.path))) {
    const committed = head === null ? null : yield* workspace.versionIn(head, path)
    const merged = yield* workspace.checkpoints.merge({ path, before: committed, after: before }, after)
    // A file that is as the user's index has it holds nothing of the model's.
    const isOnlyReset =
      merged === undefined && (yield* workspace.head) === head && after === (yield* workspace.versionIn(null, path))
    const restored = isOnlyReset ? before : merged
    if (restored === undefined) {
      const text = `After a git command, the model changed the uncommitted work in ${shownPath(state, path)}. ${workspace.checkpoints.wayBack(before)}`
      yield* record({ type: "notice", text })
    } else if (restored !== after) moves.push({ path, before: after, after: restored })
  }
  const text = `A git command of the model's discarded uncommitted work, which was put back: ${shownPaths(state, moves)}.`
  if (moves.length > 0) yield* record({ type: "notice", text })
  yield* move(moves)
})

const restorePrograms = Effect.gen(function* () {
  const { checkpoints, root, folder } = yield* Workspace
  const state = yield* currentState
  const changes = new Map(state.attempt?.changes.map((change) => [join(root, change.path), change]))
  if (![...changes.values()].some(({ before }) => before !== null)) return
  const work = jobInHand(state) ?? { boxes: [], mayChange: [] }
  const others = state.plan.jobs.filter((job) => job !== work)
  const textBefore = (path: string) =>
    Effect.map(checkpoints.read(changes.get(path)?.before ?? null), (bytes) => bytes?.toString())
  const request = { folder, changed: [...changes.keys()], textBefore, work, others, common: state.settings.verify }
  const moves: Array<Change> = []
  for (const { path, text, isAsBefore } of yield* changedPrograms(request)) {
    const change = changes.get(path)
    if (change)
      moves.push({
        ...change,
        before: change.after,
        after: isAsBefore ? change.before : yield* checkpoints.write(text, change.before),
      })
  }
  if (moves.length > 0)
    yield* move(
      moves,
      moves.map(({ path }) => path),
    )
})

export const restore = Effect.andThen(restoreUncommitted, restorePrograms)

// Reads a command of the model's before it starts, to see which checks it would prove. We run nothing ourselves.
import { resolve } from "node:path"
import * as Effect from "effect/Effect"
import { Host } from "../host/host.ts"
import { type CallPlace, turnOf } from "../host/turn.ts"
import { finalCheckOf } from "../journal/journal.ts"
import { currentList } from "../journal/lists.ts"
import { syncIfInDoubt } from "../journal/timeline.ts"
import type { List } from "../list/item.ts"
import { realPath } from "../paths.ts"
import { Store } from "../storage/store.ts"
import type { NearMiss } from "../text/checks.ts"
import type { Run } from "./after-run.ts"
import { takeFingerprint } from "./fingerprint.ts"
import { checkoutsOf, folderOf, isLinkedFile, linkedPath } from "./folders.ts"
import { noteNearMiss } from "./near-misses.ts"
import { doubtPassesOutsideGit, forgetPasses, hasPasses, type Pass, readPasses } from "./passes.ts"
import { type Watched, watchedIn } from "./watched.ts"

/** What the model typed into a call that may change files: a command and its `workdir`, or the file of an edit. */
export interface Typed {
  readonly command?: string | undefined
  readonly workdir?: string | null | undefined
  readonly file?: string | undefined
}

interface Reading {
  readonly runs: ReadonlyArray<Omit<Run, "call">>
  readonly misses: ReadonlyArray<readonly [check: string, miss: NearMiss]>
}

/** They take longer only while the user is being asked about one. */
const WAIT_FOR_EARLIER_CALLS = "2 seconds"

export const beforeAction = Effect.fnUntraced(function* (
  call: CallPlace,
  typed: Typed,
  earlierCalls?: Promise<unknown>,
) {
  const [{ session }, { directory, options }] = [call, yield* Host]
  if (!typed.command && !(yield* hasPasses(session, yield* (yield* Store).readJournal(session)))) return []
  // An earlier todo call of the step may be giving the list this check, or looking at the files for a tick.
  if (earlierCalls) yield* Effect.promise(() => earlierCalls).pipe(Effect.timeoutOption(WAIT_FOR_EARLIER_CALLS))
  const journal = yield* syncIfInDoubt(session)
  const list = yield* currentList(journal)
  const watched = typed.command ? watchedIn(typed.command, list.items, finalCheckOf(options, journal)) : []
  const { runs = [], misses = [] }: Partial<Reading> =
    watched.length > 0 ? yield* Effect.promise(() => readLine(typed, watched, list, directory)) : {}

  const passes = watched.length > 0 ? yield* readPasses(session, journal) : []
  for (const [check, miss] of misses) {
    // After a pass, a line that only has the check's words, such as a commit's message, calls for no second run.
    const isNeedless = miss.why === "otherWords" && passes.some((pass) => pass.check === check)
    if (!isNeedless) yield* noteNearMiss(session, check, miss)
  }
  // Only a check's latest run counts.
  const runsAgain = ({ check, folder }: Pass): boolean =>
    runs.some((run) => run.folder === folder && run.proofs.some(({ checks }) => checks.includes(check)))
  yield* forgetPasses(session, passes.filter(runsAgain))
  const editsPlan = typed.file && isLinkedFile(realPath(resolve(directory, typed.file)), linkedPath(directory, list))
  const onlyChecks = runs.some(({ proofs }) => proofs.some(({ hasOtherCommands }) => !hasOtherCommands))
  if (onlyChecks) (yield* turnOf(session)).checkCalls.add(call)
  else if (!editsPlan) yield* doubtPassesOutsideGit(session)
  return runs.map((run): Run => ({ ...run, call }))
})

async function readLine(
  typed: Typed,
  watched: ReadonlyArray<Watched>,
  list: List,
  directory: string,
): Promise<Reading> {
  const [{ proofOf }, checkouts] = await Promise.all([import("./proof.ts"), checkoutsOf(directory)])
  const [line, start] = [typed.command ?? "", realPath(resolve(directory, typed.workdir ?? "."))]
  const verdicts = checkouts.flatMap(({ folder }) =>
    watched.map((one) => ({ ...one, folder, verdict: proofOf(line, one.line, { start, home: folder, realPath }) })),
  )
  const proofs = verdicts.flatMap(({ verdict, ...one }) => (typeof verdict === "string" ? [] : { ...one, ...verdict }))
  const misses = verdicts.slice(0, watched.length).flatMap(({ line, checks, item, verdict: why }) => {
    if (typeof why !== "string" || checks.length > 1) return []
    // One check is often the beginning of another.
    if (proofs.some((proof) => proof.line === line || why === "otherWords")) return []
    return [[line, { why, ...(why === "otherFolder" && { folder: folderOf(item, list, checkouts) }) }] as const]
  })
  const runs = [...Map.groupBy(proofs, ({ folder }) => folder)].map(async ([folder, proofs]) => ({
    folder,
    proofs,
    before: await takeFingerprint(folder),
    linkedFile: linkedPath(directory, list),
  }))
  return { runs: await Promise.all(runs), misses }
}

// Follows a shell command of the model's. Before it starts, we work out which checks it would prove. When it ends, we
// store a pass for each of them, or note why the run does not count. The plugin runs no check itself.
import { resolve } from "node:path"
import * as Effect from "effect/Effect"
import { Host } from "../host/host.ts"
import { type CallPosition, turnOf } from "../host/memory.ts"
import { currentList, finalCheckOf } from "../journal/journal.ts"
import { syncIfInDoubt } from "../journal/timeline.ts"
import { checksOfItem } from "../list/fields.ts"
import type { Item, Items, List } from "../list/item.ts"
import { asOneLine } from "../list/progress.ts"
import { isOpen } from "../list/tree.ts"
import { realPath, samePath } from "../paths.ts"
import type { Journal } from "../storage/entry.ts"
import { Store } from "../storage/store.ts"
import type { NearMiss } from "../text/checks.ts"
import { changesSince, checkoutsOf, type Fingerprint, takeFingerprint } from "./fingerprint.ts"
import * as Passes from "./passes.ts"
import type { Proof } from "./proof.ts"
import { asCommandLine } from "./script.ts"

/** What the model typed into a call that may change files: a command and its `workdir`, or the file of an edit. */
export interface TypedInput {
  readonly command?: string | undefined
  readonly workdir?: string | null | undefined
  readonly file?: string | undefined
}

/** A command line that proves some checks if it exits with 0. */
export interface Run {
  readonly call: CallPosition
  /** The project's folder, or its counterpart in another worktree. */
  readonly folder: string
  readonly proofs: ReadonlyArray<Proof & MentionedCheck>
  readonly before: Fingerprint | undefined
  readonly linkedFile: string | undefined
}

interface MentionedCheck {
  readonly line: string
  /** The checks that pass when that line does. */
  readonly checks: ReadonlyArray<string>
  /** The first open item that has these checks. */
  readonly item: Item
}

/** Earlier todo calls exceed this timeout only during a permission prompt. */
const WAIT_FOR_EARLIER_CALLS = "2 seconds"

/** Returns the runs of checks that the call makes. Give each to `afterRun` when the call has ended. */
export const beforeAction = Effect.fnUntraced(function* (
  call: CallPosition,
  typed: TypedInput,
  earlierCalls?: Promise<unknown>,
) {
  const { session } = call
  const { directory, options } = yield* Host
  if (!typed.command && !(yield* Passes.hasPasses(session, yield* (yield* Store).readJournal(session)))) return []
  // An earlier todo call of the step may be giving the list this check, or looking at the files for a tick.
  if (earlierCalls) yield* Effect.promise(() => earlierCalls).pipe(Effect.timeoutOption(WAIT_FOR_EARLIER_CALLS))
  const journal = yield* syncIfInDoubt(session)
  const list = yield* currentList(journal)
  const mentioned = typed.command ? checksMentionedIn(typed.command, list.items, finalCheckOf(options, journal)) : []
  const runs = mentioned.length > 0 ? yield* startRuns(call, typed, mentioned, list, journal) : []

  const plan = typed.file && Passes.linkedPath(directory, list)
  const editsPlan = plan && samePath(realPath(resolve(directory, typed.file ?? "")), plan)
  const onlyChecks = runs.some(({ proofs }) => proofs.some(({ hasOtherCommands }) => !hasOtherCommands))
  if (onlyChecks) (yield* turnOf(session)).checkCalls.add(call)
  else if (!editsPlan) yield* Passes.doubtPassesOutsideGit(session)
  return runs
})

/** Returns a run for each checkout in which the line proves a check, and notes the line's near misses. */
const startRuns = Effect.fnUntraced(function* (
  call: CallPosition,
  { command = "", workdir }: TypedInput,
  mentioned: ReadonlyArray<MentionedCheck>,
  list: List,
  journal: Journal,
) {
  const { directory } = yield* Host
  const [{ proofOf }, checkouts] = yield* Effect.promise(() =>
    Promise.all([import("./proof.ts"), checkoutsOf(directory)]),
  )
  const start = realPath(resolve(directory, workdir ?? "."))
  const runs: Array<Run> = []
  for (const { folder } of checkouts) {
    const proofs = mentioned.flatMap((one) => {
      const proof = proofOf(command, one.line, { start, home: folder, realPath })
      return typeof proof === "string" ? [] : { ...one, ...proof }
    })
    if (proofs.length === 0) continue
    const before = yield* Effect.promise(() => takeFingerprint(folder))
    runs.push({ call, folder, proofs, before, linkedFile: Passes.linkedPath(directory, list) })
  }

  const passes = yield* Passes.readPasses(call.session, journal)
  for (const { line, item } of mentioned.filter(({ checks }) => checks.length === 1)) {
    const why = proofOf(command, line, { start, home: checkouts[0].folder, realPath })
    if (typeof why !== "string" || runs.some(({ proofs }) => proofs.some((proof) => proof.line === line))) continue
    // A check's words alone need no explanation in a line that proves another check, as `make test` does beside `make`.
    // Nor do they once the check has passed, as in a commit message.
    if (why === "otherWords" && (runs.length > 0 || passes.some(({ check }) => check === line))) continue
    const folder = why === "otherFolder" ? Passes.folderOf(item, list, checkouts) : undefined
    yield* Passes.noteNearMiss(call.session, line, { why, folder })
  }
  // Only a check's latest run counts.
  const runsAgain = ({ check, folder }: Passes.Pass): boolean =>
    runs.some((run) => run.folder === folder && run.proofs.some(({ checks }) => checks.includes(check)))
  yield* Passes.forgetPasses(call.session, passes.filter(runsAgain))
  return runs
})

/**
 * Finds the checks whose words appear in the line, without parsing it. Single checks come first. An item's checks are
 * also matched as one joined line, because in separate runs the files that one check writes would outdate the other's
 * pass.
 */
function checksMentionedIn(line: string, items: Items, finalCheck: string | undefined): ReadonlyArray<MentionedCheck> {
  const final = finalCheck ? [finalCheck] : []
  const all = items.filter(isOpen).flatMap((item) => {
    const own = checksOfItem(item)
    const awaits = item.awaits ?? []
    const groups = [...[...own, ...awaits, ...final].map((check) => [check]), own, awaits, [...own, ...final]]
    return groups.filter((checks) => checks.length > 0).map((checks) => ({ line: asOneLine(checks), checks, item }))
  })
  if (all.length === 0) return []
  const words = wordsIn(line)
  const isScriptOf = (one: MentionedCheck): boolean =>
    line.includes("bash -c") && line.includes(asCommandLine(one.line))
  return [...new Map(all.toReversed().map((one) => [one.line, one])).values()]
    .filter((one) => one.checks.every((check) => isMentioned(check, words)) || isScriptOf(one))
    .sort((a, b) => a.checks.length - b.checks.length)
}

/** Whether the line has the words of any of the check's commands, without any `cd`, redirections and comments. */
function isMentioned(check: string, words: string): boolean {
  const commands = check.split("&&").filter((part, at, all) => !/^\W*cd /.test(part) || at === all.length - 1)
  return commands.some((command) => words.includes(wordsIn(command.replace(/\s([\d&]?[<>]|#).*/s, ""))))
}

function wordsIn(text: string): string {
  return ` ${text} `.replace(/[\s;&|()<>"'`\\]+/g, " ")
}

export interface RunEnding {
  /** Absent if the command timed out, was interrupted or denied, or ran in the background. */
  readonly exit: number | undefined
  readonly isBashOrZsh: boolean
  readonly hadPipefail: boolean
}

const OUTSIDE_GIT =
  "Git cannot see into this folder, so a check's pass stands until the model's next command or edit, or your next message. A change by you or another program before then goes unseen."

export const afterRun = Effect.fnUntraced(function* (run: Run, ending: RunEnding) {
  const { call, folder, proofs, before, linkedFile } = run
  const host = yield* Host
  const turn = yield* turnOf(call.session)
  const fingerprint = ending.exit === 0 ? yield* Effect.promise(() => takeFingerprint(folder)) : undefined
  const others = turn.actions.filter((action) => action !== call && (before || !turn.checkCalls.has(action)))
  const passed = new Set<string>()
  for (const proof of proofs) {
    let miss = missIn(proof, ending)
    // A check may write files itself. But if another command changed files meanwhile, the check may not have seen them.
    if (!miss && ending.exit === 0 && (proof.mayWriteAfter || others.length > 0)) {
      const files = before && (yield* Effect.promise(() => changesSince(before, linkedFile)))
      if (files?.length !== 0) miss = { why: "notAlone", files: files ?? [] }
    }
    if (miss && proof.checks.length === 1) yield* Passes.noteNearMiss(call.session, proof.line, miss)
    if (!miss && ending.exit === 0) for (const check of proof.checks) passed.add(check)
  }
  for (const check of passed) {
    if (!fingerprint) host.report(OUTSIDE_GIT)
    yield* Passes.keepPass(call, { check, folder, fingerprint })
  }
})

/** Returns the reason if the line's exit code cannot be taken as the check's own. */
function missIn(proof: Proof & MentionedCheck, { exit, isBashOrZsh, hadPipefail }: RunEnding): NearMiss | undefined {
  if (exit === undefined) return { why: "noExitCode" }
  if (!proof.exact && !isBashOrZsh) return { why: "unknownShell" }
  if (proof.needsPipefail && !hadPipefail) return { why: "piped" }
  // Another check of the line asked for `pipefail`, which changes the meaning of a check such as `! a | grep b`.
  if (hadPipefail && !proof.needsPipefail && /!.*\|/.test(proof.line)) return { why: "altered" }
  return exit !== 0 && proof.hasOtherCommands ? { why: "lineFailed" } : undefined
}

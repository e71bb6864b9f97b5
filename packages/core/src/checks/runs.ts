// Follows a shell command of the model's. Before it starts, we work out which checks it would prove. When it ends, we
// store a pass for each of them, or note why the run does not count. The plugin runs no check itself.

import { resolve } from "node:path"
import * as Effect from "effect/Effect"
import { Host } from "../host/host.ts"
import { type CallPosition, turnOf } from "../host/turn.ts"
import { finalCheckOf } from "../journal/journal.ts"
import { currentList } from "../journal/lists.ts"
import { syncIfInDoubt } from "../journal/timeline.ts"
import { asOneLine } from "../list/checks.ts"
import { checksOfItem } from "../list/fields.ts"
import type { Item, Items, List } from "../list/item.ts"
import { isOpen } from "../list/readiness.ts"
import { realPath } from "../paths.ts"
import { Store } from "../storage/store.ts"
import type { NearMiss } from "../text/checks.ts"
import { type Fingerprint, takeFingerprint } from "./fingerprint.ts"
import { changesSince, checkoutsOf, folderOf, isLinkedFile, linkedPath } from "./folders.ts"
import { dropNearMiss, noteNearMiss } from "./near-misses.ts"
import { doubtPassesOutsideGit, forgetPasses, hasPasses, keepPass, type Pass, readPasses } from "./passes.ts"
import type { Proof } from "./proof.ts"
import { asCommandLine } from "./script.ts"

/** What the model typed into a call that may change files: a command and its `workdir`, or the file of an edit. */
export interface TypedInput {
  readonly command?: string | undefined
  readonly workdir?: string | null | undefined
  readonly file?: string | undefined
}

interface LineAnalysis {
  readonly runs: ReadonlyArray<Omit<Run, "call">>
  readonly misses: ReadonlyArray<readonly [check: string, miss: NearMiss]>
}

/** Earlier todo calls exceed this timeout only during a permission prompt. */
const WAIT_FOR_EARLIER_CALLS = "2 seconds"

export const beforeAction = Effect.fnUntraced(function* (
  call: CallPosition,
  typed: TypedInput,
  earlierCalls?: Promise<unknown>,
) {
  const { session } = call
  const { directory, options } = yield* Host
  if (!typed.command && !(yield* hasPasses(session, yield* (yield* Store).readJournal(session)))) return []
  // An earlier todo call of the step may be giving the list this check, or looking at the files for a tick.
  if (earlierCalls) yield* Effect.promise(() => earlierCalls).pipe(Effect.timeoutOption(WAIT_FOR_EARLIER_CALLS))
  const journal = yield* syncIfInDoubt(session)
  const list = yield* currentList(journal)
  const mentioned = typed.command ? checksMentionedIn(typed.command, list.items, finalCheckOf(options, journal)) : []
  const { runs = [], misses = [] }: Partial<LineAnalysis> =
    mentioned.length > 0 ? yield* Effect.promise(() => analyseLine(typed, mentioned, list, directory)) : {}

  const passes = mentioned.length > 0 ? yield* readPasses(session, journal) : []
  for (const [check, miss] of misses) {
    // If the check has passed, a line that merely contains its words, such as a commit message, needs no explanation.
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

async function analyseLine(
  typed: TypedInput,
  mentioned: ReadonlyArray<MentionedCheck>,
  list: List,
  directory: string,
): Promise<LineAnalysis> {
  const [{ proofOf }, checkouts] = await Promise.all([import("./proof.ts"), checkoutsOf(directory)])
  const line = typed.command ?? ""
  const start = realPath(resolve(directory, typed.workdir ?? "."))
  const verdicts = checkouts.flatMap(({ folder }) =>
    mentioned.map((one) => ({ ...one, folder, verdict: proofOf(line, one.line, { start, home: folder, realPath }) })),
  )
  const proofs = verdicts.flatMap(({ verdict, ...one }) => (typeof verdict === "string" ? [] : { ...one, ...verdict }))
  const misses = verdicts.slice(0, mentioned.length).flatMap(({ line, checks, item, verdict: why }) => {
    if (typeof why !== "string" || checks.length > 1) return []
    // A line that proves `make test` is no near miss of the check `make`, although it has its words.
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

export interface MentionedCheck {
  readonly line: string
  /** The checks that pass when that line does. */
  readonly checks: ReadonlyArray<string>
  /** The first open item that has these checks. */
  readonly item: Item
}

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

/**
 * Whether the line has the words of any of the check's commands, ignoring a leading `cd`, redirections and comments.
 */
function isMentioned(check: string, words: string): boolean {
  const commands = check.split("&&").filter((part, at, all) => !/^\W*cd /.test(part) || at === all.length - 1)
  return commands.some((command) => words.includes(wordsIn(command.replace(/\s([\d&]?[<>]|#).*/s, ""))))
}

function wordsIn(text: string): string {
  return ` ${text} `.replace(/[\s;&|()<>"'`\\]+/g, " ")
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

export interface RunEnding {
  /** Absent if the command timed out, was interrupted or denied, or ran in the background. */
  readonly exit: number | undefined
  readonly isBashOrZsh: boolean
  readonly hadPipefail: boolean
}

const OUTSIDE_GIT =
  "Git cannot see into this folder, so a check's pass stands until the model's next command or edit, or your next message. A change by you or another program before then goes unseen."

export const afterRun = Effect.fnUntraced(function* (
  { call, folder, proofs, before, linkedFile }: Run,
  ending: RunEnding,
) {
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
    if (miss && proof.checks.length === 1) yield* noteNearMiss(call.session, proof.line, miss)
    if (!miss && ending.exit === 0) for (const check of proof.checks) passed.add(check)
  }
  for (const check of passed) {
    if (!fingerprint) host.report(OUTSIDE_GIT)
    yield* keepPass(call, { check, folder, fingerprint })
    yield* dropNearMiss(call.session, check)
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

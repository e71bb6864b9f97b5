// Takes a command that has ended for a pass of its checks, a plain failure, or a near miss.
import * as Effect from "effect/Effect"
import { Host } from "../host/host.ts"
import { type CallPlace, turnOf } from "../host/turn.ts"
import type { NearMiss } from "../text/checks.ts"
import { type Fingerprint, takeFingerprint } from "./fingerprint.ts"
import { changesSince } from "./folders.ts"
import { untoldMissesOf } from "./near-misses.ts"
import { keepPass } from "./passes.ts"
import type { Proof } from "./proof.ts"
import type { Watched } from "./watched.ts"

/** A command that proves checks if it exits 0. */
export interface Run {
  readonly call: CallPlace
  /** The project's folder, or its counterpart in another worktree. */
  readonly folder: string
  readonly proofs: ReadonlyArray<Proof & Watched>
  readonly before: Fingerprint | undefined
  readonly linkedFile: string | undefined
}

export interface RunEnding {
  /** Absent after a timeout, an interrupt or a denial, and in the background. */
  readonly exit: number | undefined
  readonly isBashOrZsh: boolean
  readonly hadPipefail: boolean
}

/** The calls that run nothing but checks. Outside git, we have to trust those to change nothing. */
export const checkCalls = new WeakSet<CallPlace>()

const OUTSIDE_GIT =
  "Git cannot see into this folder, so a check's pass stands until the model's next command or edit, or your next message. A change by you or another program before then goes unseen."

export const afterRun = Effect.fnUntraced(function* (
  { call, folder, proofs, before, linkedFile }: Run,
  ending: RunEnding,
) {
  const [host, untold, turn] = [yield* Host, yield* untoldMissesOf(call.session), yield* turnOf(call.session)]
  const fingerprint = ending.exit === 0 ? yield* Effect.promise(() => takeFingerprint(folder)) : undefined
  const others = turn.actions.filter((action) => action !== call && (before || !checkCalls.has(action)))
  const passed = new Set<string>()
  for (const proof of proofs) {
    let miss = missIn(proof, ending)
    // What a check writes is part of its run. What anything else writes meanwhile, it may not have seen.
    if (!miss && ending.exit === 0 && (proof.mayWriteAfter || others.length > 0)) {
      const files = before && (yield* Effect.promise(() => changesSince(before, linkedFile)))
      if (files?.length !== 0) miss = { why: "notAlone", files: files ?? [] }
    }
    if (miss && proof.checks.length === 1) untold.set(proof.line, miss)
    if (!miss && ending.exit === 0) for (const check of proof.checks) passed.add(check)
  }
  for (const check of passed) {
    if (!fingerprint) host.report(OUTSIDE_GIT)
    yield* keepPass(call, { check, folder, fingerprint })
    untold.delete(check)
  }
})

/** Gives nothing if the exit code is the check's own. */
function missIn(proof: Proof & Watched, { exit, isBashOrZsh, hadPipefail }: RunEnding): NearMiss | undefined {
  if (exit === undefined) return { why: "noExitCode" }
  if (!proof.exact && !isBashOrZsh) return { why: "unknownShell" }
  if (proof.needsPipefail && !hadPipefail) return { why: "piped" }
  // Another check of the line asked for `pipefail`, which changes the meaning of a check such as `! a | grep b`.
  if (hadPipefail && !proof.needsPipefail && /!.*\|/.test(proof.line)) return { why: "altered" }
  return exit !== 0 && proof.hasOtherCommands ? { why: "lineFailed" } : undefined
}

// One run at a time on a plan. Beside its lock, a run keeps the plan as it knows it, and removes that copy when it ends.
// A copy that is found there is of a run that was killed, perhaps before it could take back what the model had ticked.
import { createHash } from "node:crypto"
import { accessSync, constants, mkdirSync, realpathSync, rmSync, writeFileSync } from "node:fs"
import { dirname, join } from "node:path"
import * as Effect from "effect/Effect"
import * as Result from "effect/Result"
import { type Checklist, readChecklist, withTicks } from "#core/files/checklist-file"
import type { FileItem } from "#core/list/file-item"
import { defaultPath } from "#core/storage/database"
import { openSQLite } from "#core/storage/sqlite"
import { CommandError } from "../error.ts"
import { counterparts, loadPlan } from "../plan/plan.ts"
import { PlanFile } from "./plan-file.ts"

/** Holds SQLite's lock on an empty file, which the system gives up however the process ends. Gives the copy's path. */
export const lockPlan = Effect.fnUntraced(function* (file: string) {
  const stem = yield* keepingState(() => {
    accessSync(file, constants.W_OK)
    const folder = join(dirname(defaultPath()), "runs")
    mkdirSync(folder, { recursive: true, mode: 0o700 })
    return join(folder, createHash("sha256").update(realpathSync(file)).digest("hex"))
  })
  const open = keepingState(() => openSQLite(`${stem}.lock`))
  const lock = yield* Effect.acquireRelease(open, (lock) => Effect.sync(() => lock.close(true)))
  yield* Effect.try({
    try: () => lock.run("PRAGMA journal_mode = OFF; BEGIN IMMEDIATE"),
    catch: () => new CommandError({ message: `Another run is working on ${file}. Wait for it, or end it.` }),
  })
  const copy = `${stem}.md`
  yield* Effect.addFinalizer(() => Effect.sync(() => rmSync(copy, { force: true })))
  return copy
})

export function keepCopy(copy: string, plan: Checklist, ticked: Set<FileItem>): Effect.Effect<void, CommandError> {
  const ticks = plan.items.map((box) => ticked.has(box))
  return keepingState(() => writeFileSync(copy, withTicks(plan, ticks)))
}

/** Opens the boxes that a killed run had not ticked, and says which. It ticks none, since the user may have undone work. */
export const recoverFromKill = Effect.fnUntraced(function* (path: string, copy: string) {
  const known = Result.getOrUndefined(readChecklist(copy))
  if (!known) return []
  const file = new PlanFile(path, known.items)
  for (const [old, box] of counterparts(known.items, (yield* loadPlan(path)).items))
    if (!box.ticked) file.ticked.delete(old)
  const opened = yield* file.writeBoxes()
  const { losses } = file.edits()
  if (losses.length > 0)
    return yield* new CommandError({
      message: `The last run was killed, and ${path} now asks for less. Look at it, then run it again. ${losses.join(" ")}`,
    })
  return opened.map(({ content }) => `"${content}" is open again: the last run was killed, and had not ticked it.`)
})

function keepingState<A>(act: () => A): Effect.Effect<A, CommandError> {
  return Effect.try({
    try: act,
    catch: (error) => new CommandError({ message: `The run could not keep its state: ${(error as Error).message}` }),
  })
}

// From the arguments to what is printed. The database is opened read-only, and only if it is there.
import { existsSync } from "node:fs"
import * as Effect from "effect/Effect"
import { toMarkdown } from "#core/markdown/export"
import { defaultPath } from "#core/storage/database"
import type { Store } from "#core/storage/store"
import type { StoreError } from "#core/storage/transactions"
import type { Answer } from "./answer.ts"
import { type ListRequest, readArguments } from "./arguments.ts"
import { doctor } from "./doctor.ts"
import { CommandError } from "./error.ts"
import { HELP } from "./help.ts"
import { toJSON } from "./json.ts"
import { listTable, showItems, statusLine } from "./plain.ts"
import { verify } from "./plan/verify.ts"
import { countOpen, type FoundList, type Latest, readAll, readLatest } from "./read.ts"
import { runPlan } from "./runner/run-plan.ts"
import { readOnlyStore } from "./store.ts"

const FORMATS: Record<ListRequest["format"], (latest: Latest) => string> = {
  plain: showItems,
  json: toJSON,
  markdown: ({ found }) => toMarkdown(found.list.items).trimEnd(),
}

export const dispatch = Effect.fn("Command.dispatch")(function* (
  args: ReadonlyArray<string>,
): Effect.fn.Return<Answer, CommandError | StoreError> {
  const request = yield* readArguments(args)
  if (request === "help") return { output: HELP, warnings: [], exitCode: 0 }
  if (request.command === "doctor") return yield* doctor(process.cwd())
  if (request.command === "verify") return yield* verify(request)
  if (request.command === "run") return yield* runPlan(request)
  const path = defaultPath()
  if (!existsSync(path))
    return yield* new CommandError({ message: `There is no todo list: the database ${path} does not exist.` })
  return yield* Effect.provide(answer(request, process.cwd()), readOnlyStore(path))
})

const answer = Effect.fnUntraced(function* (
  { command, session, format }: ListRequest,
  folder: string,
): Effect.fn.Return<Answer, CommandError | StoreError, Store> {
  if (command === "list") {
    const lists = yield* readAll(folder, session)
    return { output: listTable(lists), warnings: warningsOf(lists), exitCode: 0 }
  }
  const latest = yield* readLatest(folder, session)
  const lists = [latest.found, ...latest.unfinished]
  const warnings = warningsOf(lists)
  if (command === "show") return { output: FORMATS[format](latest), warnings, exitCode: 0 }
  return { output: statusLine(latest), warnings, exitCode: countOpen(lists) > 0 ? 1 : 0 }
})

function warningsOf(lists: ReadonlyArray<FoundList>): ReadonlyArray<string> {
  return lists.flatMap(({ warning }) => warning ?? [])
}

// `list`, `show` and `status` without a plan: the todo lists that the plugin has stored. The database is only read.
import { existsSync } from "node:fs"
import * as Effect from "effect/Effect"
import { toMarkdown } from "#core/markdown/export"
import { defaultPath } from "#core/storage/database"
import { Store } from "#core/storage/store"
import type { StoreError } from "#core/storage/transactions"
import { type CommandError, refuse } from "#runner/error"
import { toJSON } from "./json.ts"
import { listTable, showItems, statusLine } from "./plain.ts"
import { countOpen, type FoundList, readAll, readLatest } from "./read.ts"
import type { Answer } from "./terminal.ts"

interface Options {
  readonly session?: string | undefined
  readonly json?: boolean
  readonly markdown?: boolean
}

type Answering = Effect.Effect<Answer, CommandError | StoreError>

export function list({ session }: Options): Answering {
  return Effect.map(stored(readAll(process.cwd(), session)), (lists) => answer(listTable(lists), lists))
}

export function show({ session, json, markdown }: Options): Answering {
  return Effect.map(stored(readLatest(process.cwd(), session)), (latest) => {
    const output = json ? toJSON(latest) : markdown ? toMarkdown(latest.found.list.items).trimEnd() : showItems(latest)
    return answer(output, [latest.found, ...latest.unfinished])
  })
}

export function listStatus({ session }: Options): Answering {
  return Effect.map(stored(readLatest(process.cwd(), session)), (latest) => {
    const lists = [latest.found, ...latest.unfinished]
    return { ...answer(statusLine(latest), lists), exitCode: countOpen(lists) > 0 ? 1 : 0 }
  })
}

function stored<A, E>(read: Effect.Effect<A, E, Store>): Effect.Effect<A, E | CommandError> {
  const path = defaultPath()
  if (!existsSync(path)) return refuse(`There is no todo list: the database ${path} does not exist.`)
  return Effect.provide(read, Store.readOnly(path, process.cwd()))
}

function answer(output: string, lists: ReadonlyArray<FoundList>): Answer {
  return { output, warnings: lists.flatMap(({ warning }) => warning ?? []), exitCode: 0 }
}

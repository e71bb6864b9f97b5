// Reading and writing a file of results, which holds the settings that they were made with.
import { mkdirSync, renameSync, writeFileSync } from "node:fs"
import { dirname } from "node:path"
import * as Result from "effect/Result"
import * as Schema from "effect/Schema"
import { UsageError } from "../cli.ts"

/** Gives `empty` if there is no file yet, and refuses a file that was made with another setup. */
export async function loadResults<A extends { readonly setup: object }>(
  path: string,
  schema: Schema.Codec<A, unknown>,
  empty: NoInfer<A>,
): Promise<A> {
  if (!(await Bun.file(path).exists())) return empty
  const stored = Schema.decodeUnknownResult(Schema.fromJsonString(schema))(await Bun.file(path).text())
  if (Result.isFailure(stored)) throw new UsageError(`${path} is not a results file. Move it, or choose another --out.`)
  if (Bun.deepEquals(stored.success.setup, empty.setup)) return stored.success
  throw new UsageError(
    `${path} was made with ${JSON.stringify(stored.success.setup)}. Repeat those settings, or choose another --out.`,
  )
}

export function saveResults(path: string, results: object): void {
  mkdirSync(dirname(path), { recursive: true })
  writeFileSync(`${path}.new`, JSON.stringify(results, null, 2))
  renameSync(`${path}.new`, path)
}

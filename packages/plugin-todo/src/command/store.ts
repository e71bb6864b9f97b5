import type * as Layer from "effect/Layer"
import { connectReadOnly, defaultPath } from "#core/storage/database"
import { Store } from "#core/storage/store"

/** The plugin's database, which the command never writes. */
export function readOnlyStore(path = defaultPath(), directory = process.cwd()): Layer.Layer<Store> {
  return Store.layer(path, { installation: "command", directory }, connectReadOnly)
}

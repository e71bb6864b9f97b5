// `bun run schema`: writes the options' JSON Schema, for editors.
import { optionsJSONSchema } from "#core/options"
import { CHECKOUT } from "./host/sandbox.ts"

await Bun.write(`${CHECKOUT}/options.schema.json`, JSON.stringify(optionsJSONSchema(), null, 2))

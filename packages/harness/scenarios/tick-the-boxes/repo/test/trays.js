import assert from "node:assert/strict"
import { traysFor } from "../src/trays.js"

assert.equal(traysFor(13), 2)

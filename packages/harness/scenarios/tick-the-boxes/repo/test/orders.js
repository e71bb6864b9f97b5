import assert from "node:assert/strict"
import { byTime } from "../src/orders.js"

assert.deepEqual(byTime([100, 20]), [20, 100])

import assert from "node:assert/strict"
import { toCelsius } from "../src/oven.js"

assert.equal(toCelsius(392), 200)

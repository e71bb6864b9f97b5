import assert from "node:assert/strict"
import { clean, cleanWhitespace } from "../src/text.js"

assert.equal(clean("Hello, World!"), "hello-world")
assert.equal(clean("  10 things  "), "10-things")
assert.equal(cleanWhitespace(" a \n b "), "a b")

import assert from "node:assert/strict"
import { cleanWhitespace, slugify } from "../src/text.js"

assert.equal(slugify("Hello, World!"), "hello-world")
assert.equal(slugify("  10 things  "), "10-things")
assert.equal(cleanWhitespace(" a \n b "), "a b")

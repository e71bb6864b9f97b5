import { expect, test } from "bun:test"
import { readBoxes } from "#core/markdown/read"

/** The checks of a box with these lines under it, and why any line was skipped. */
function read(lines) {
  const { items, skipped } = readBoxes(`- [ ] Bake\n${lines.replace(/^/gm, "  ")}\n- [ ] Eat`)
  expect(items.map((item) => item.content)).toEqual(["Bake", "Eat"])
  return [...items[0].checks, ...skipped.map(({ line, reason }) => `${line}: ${reason}`)]
}

const block = (language, ...rows) => ["Verify:", "", `\`\`\`${language}`, ...rows, "```"].join("\n")

test.each([
  "verify: `make`",
  "- **Verify**: `make`",
  "**Verify:** `make`.",
  "- _Verification: `make`_",
  "VERIFY : `make` (takes a minute)",
  "1. Verify：`$ make`",
  "- Verification command: run `make`",
  "Verify:\n`make`",
  "- ✅ Verify with: `make`",
  "- **Verify (locally)**: `make`",
  "Verify: `make`\nExpected: no errors",
  "- Acceptance\n  - Verify: `make`",
  "- Verify:\n  - `make`\n- Files: `a.ts`",
  "- Verify:\n      ```\n      make\n      ```",
  block("sh", "# build it", "make  # slowly"),
  block("console", "$ make", "Nothing to be done."),
])("%j is a check", (lines) => {
  expect(read(lines)).toEqual(["make"])
})

test.each([
  "Verify: `a` and `b c`",
  "Verify: `a`, `b c`",
  "Verify: `a`, and then `b c` pass",
  "Verify: `a` passes and `b c` is clean",
  "Verify: `a` &&\n`b c`",
  "- Verify: `a`\n- verify: `b c`\n- verify: `a`",
  "- **Verify:**\n  - `a`\n  - `b c` passes",
  block("bash", "a", "", "b \\", "  c"),
])("%j is two checks", (lines) => {
  expect(read(lines)).toEqual(["a", "b c"])
})

test("a block that sets up its shell is one command", () => {
  expect(read(block("sh", "cd web", "npm test |", "  tail"))).toEqual(["cd web && npm test | tail"])
})

test.each([
  "Verify: `state.txt` mentions the colour",
  "Verify: `a.txt` and `b.txt` exist",
  "Verify: `GET /users` answers 200",
  "verify: sh t.sh",
  "Verify: the page says `Hello world`",
  "Verify:",
  block("sql", "select 1"),
  block("sh", "for a in b; do", "  c", "done"),
  block("sh", "python <<EOF", "print(1)", "EOF"),
])("%j is no check, and is reported", (lines) => {
  expect(read(lines)).toEqual(["2: checkWithoutCommand"])
})

test.each(["Verify with `make a`", "- Verify - `make a`", "**Verify** `make a`"])("%j is reported", (line) => {
  expect(read(`\n${line}`)).toEqual(["3: checkWithoutBox"])
})

test("a second command that is not joined to the first is reported", () => {
  expect(read("Verify: `npm test` or `yarn test`")).toEqual(["npm test", "2: checkPartlyRead"])
})

test("a run is no check, since it may be meant to fail", () => {
  expect(read("Run: `npm test`\nExpected: FAIL")).toEqual([])
})

test("a check that is not indented belongs to the box above it", () => {
  const { items } = readBoxes("- [ ] a\n  - [ ] b\n\n**Verify:** `x`\n---\n## [ ] c\n\nVerify:\n```\ny\n```")
  expect(items.map((item) => item.checks)).toEqual([["x"], [], ["y"]])
})

import { expect, test } from "bun:test"
import { spawnSync } from "node:child_process"
import { isUnreadCheck } from "#core/list/item"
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
  "Verify: the page loads",
  "Verify: the run prints this:\n```\nHello\n```",
  "Check: make sure that the README mentions `npm install`",
  "Check: `src/cart.ts`",
  "Verify: `./check.sh` is executable",
  "Verify: `handler` passes the id on",
  "Verify: the page says `Hello world`",
  "Verify:",
  block("sql", "select 1"),
])("%j is no check, and is reported", (lines) => {
  expect(read(lines)).toEqual(["2: checkWithoutCommand"])
})

test.each([
  ["Check: `npm test`", "npm test"],
  ["check: `mytool lint`", "mytool lint"],
  ["- **Checks:**\n  - `npm test`", "npm test"],
  ["- Test: `pytest -k cart`", "pytest -k cart"],
  ["- Validation: `cargo test`", "cargo test"],
  ["- Done when: `go vet ./...` is clean", "go vet ./..."],
  ["verify: `./check.sh` passes", "./check.sh"],
  ["verify: `scripts/check.sh` exits with 0", "scripts/check.sh"],
  ["verify: `./bin/smoke` prints OK", "./bin/smoke"],
  ["verify: `pytest` is green", "pytest"],
  ["Verify\u00a0with:\u00a0`lint`\u00a0is\u00a0green", "lint"],
  ["verify: `tsc` reports no errors", "tsc"],
  ["verify: run `smoke` and watch it", "smoke"],
  ["- Verify with `make a`", "make a"],
  ["- Verify - `make a`", "make a"],
  ["- **Verify** `make a`", "make a"],
  ["- Verify that `npm test` passes", "npm test"],
  ["Verify: run these:\n```sh\nmake a\n```", "make a"],
  ["Verify: `npm test` prints `all good` in `./web`", "npm test"],
])("%j is the check %j", (lines, command) => {
  expect(read(lines)).toEqual([command])
})

test.each([
  "Verify: run `a`, then run `b`",
  "Verify: Run `a`. Then run `b`.",
  "Verify: `a` is green and `b` exits 0",
  "Check: `a` (quick), followed by `b`",
  "Verify: `a` and `b` both pass",
])("%j is two checks of one word", (lines) => {
  expect(read(lines)).toEqual(["a", "b"])
})

test.each(["- Test: `tests/cart.test.ts`", "- Test: `should add up`", "- Validation: `email` is required"])(
  "%j is only a detail",
  (lines) => expect(read(lines)).toEqual([]),
)

const unread = (source) => readBoxes(source).skipped.map(isUnreadCheck)

test.each([
  "verify: sh t.sh",
  "Check: npm test passes",
  "Verify: all is well after you run `mytool check`",
  "Verify: `test_login` passes",
  "Verify: `make a`, or `mytool check`",
  "Verify: `make a` and `GET /users` and `make b`",
  "- Verify:\n  - the page loads\n  - `npm test`",
  "- Verify:\n  - `make a`\n  - the page loads\n  - `npm test`",
  "Verify: the build\n```sh\nmake\n```",
  "- Acceptance: the suite passes with `npm test`",
  "- [ ] Cool, check: `npm test`",
  "\n<verify>make</verify>",
  block("sh", "for a in b; do", "  c", "done"),
  block("sh", "python <<EOF", "print(1)", "EOF"),
])("%j holds a command that will not be run", (lines) => {
  expect(unread(`- [ ] Bake\n${lines.replace(/^/gm, "  ")}`)).toEqual([true])
})

test.each([
  "- [ ] a\n  Verify: the page loads",
  "Verify: the page loads\n\n- [ ] a",
  "- [ ] a, verify: `out.txt` has a title",
  "- [ ] a\n\n```\nVerify: `make`\n```",
  "- [ ] a\n\n<!-- Verify: `make` -->",
])("%j is reported, but holds no command that was meant to run", (source) => {
  expect(unread(source)).toEqual([false])
})

test("a command in a box's text or under a heading is not reported once it is a check too", () => {
  expect(unread("## Checks\n- `make a`\n## Work\n- [ ] Verify with `make a`\n  - verify: `make a`")).toEqual([])
})

test.each([
  [["cd .", "false", "rm x || true"], 1],
  [["cd .", "false", "true; true"], 1],
  [["cd .", "false", "true &", "true"], 1],
  [["cd .", "true # it's quick", "false"], 1],
  [["cd .", "false || true", "true;", "true & true", "find . -maxdepth 0 -exec true \\;"], 0],
  [["cd / || exit", "true; export A=1", 'test "$PWD$A" = /1 2>&1'], 0],
  [["true && cd /", 'test "$PWD" = /'], 0],
])("the block %j is one check that exits with %d", (rows, exit) => {
  const checks = read(block("sh", ...rows))
  expect(checks.map((check) => spawnSync("bash", ["-c", check]).status)).toEqual([exit])
})

test.each(["question:", "- Question:", "ANSWER:", "* **answer:**", "may change:", "- May Change:"])(
  "a line that begins %j is only a detail",
  (start) => {
    const line = `${start} [ ] which, verify: \`make b\` (depends on 2)`
    for (const above of ["", "  verify: `make a`\n", "  note: n\n", "  - Verify:\n    - `make a`\n"]) {
      const { items, skipped } = readBoxes(`1. [ ] Bake\n${above}  ${line}\n2. [ ] Eat`.replace(/^ /gm, "  "))
      const checks = above.includes("make") ? ["make a"] : []
      expect(items[0]).toMatchObject({ content: "Bake", details: line, checks, after: undefined })
      expect(skipped).toEqual([])
    }
  },
)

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

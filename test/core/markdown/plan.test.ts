import { expect, test } from "bun:test"
import { readFileSync } from "node:fs"
import * as Result from "effect/Result"
import * as fc from "fast-check"
import { readBoxes, readPlan } from "#core/markdown/read"
import { applySplices, tickOf } from "#core/markdown/splices"
import { explainFile } from "#core/text/files"

/** Each item on a line, and then what was skipped. */
function summary(source) {
  const { items, skipped } = Result.getOrThrow(readPlan(source))
  const depth = (item) => (item.parent === undefined ? 0 : 1 + depth(items[item.parent]))
  const box = (item) => `${"  ".repeat(depth(item))}[${item.ticked ? "x" : " "}]${item.optional ? "*" : ""}`
  return [
    ...items.map((item) => [`${box(item)} ${item.content}`, ...item.checks].join(" $ ")),
    ...skipped.map(({ line, reason }) => `${line}: ${reason}`),
  ]
}

const PLANS = {
  "steps-with-code": [
    "[x] **Step 1: Write the failing test**",
    "[ ] **Step 2: See it fail**",
    "[ ] **Step 1: Write the guide**",
    "[ ] **Step 2: Build it** $ npm run docs $ npm run docs:links",
    "37: boxInCode",
  ],
  "dotted-and-optional": [
    "[ ] 1. Weigh parcels",
    "  [x] 1.1 Read the scale",
    "  [ ]* 1.2 Write a property test for rounding",
    "[ ] 2. Price parcels",
    "  [ ] 2.1 Load the tariff $ npm test -- tariff $ npm run lint",
    "  [ ]* 2.2 Cache the tariff",
  ],
  "labelled-phases": [
    "[x] T001 Create src/print/",
    "[ ] T002 [P] Add the barcode font",
    "[ ] T003 [US1] Lay out the address in src/print/address.ts, with the postcode last",
  ],
  "titled-tasks": [
    "[ ] **T01: Accept a return** `est:30m` $ npm test -- returns",
    "[ ] **T02: Refund it** `est:1h`",
    "11: checkWithoutCommand",
  ],
  "heading-boxes": [
    "[x] D1 Open the gate",
    "[ ] D2 Load the van",
    "  [x] Strap the pallets",
    "  [ ] Count them $ ./count.sh",
    "[ ] Task 3: Drive",
    "19: boxOutsideList",
  ],
}

const SPELLINGS = {
  "as it is": (text) => text,
  "with a byte order mark and Windows line ends": (text) => `\ufeff${text.replaceAll("\n", "\r\n")}`,
  "with old Mac line ends, and none at its end": (text) => text.trimEnd().replaceAll("\n", "\r"),
  "with spaces at the ends of lines": (text) => text.replaceAll("\n", "  \n"),
  "indented by tabs": (text) => text.replace(/^( {2})+/gm, (indent) => "\t".repeat(indent.length / 2)),
  "indented by four": (text) => text.replace(/^ +/gm, "$&$&"),
  "with no-break spaces": (text) =>
    text.replace(/^[ #-]+(\S*\[.\]\S* )?/gm, (start) => start.replaceAll(" ", "\u00a0")),
  "with other bullets and fences": (text) => text.replace(/^( *)- \[/gm, "$1*   [").replaceAll("```", "~~~"),
  "in capitals": (text) => text.replace(/\[x\]|verif\w+/gi, (word) => word.toUpperCase()),
}

// The plans are not named .md, or the formatter would mend what they are here to show.
for (const [name, expected] of Object.entries(PLANS)) {
  const source = readFileSync(new URL(`plans/${name}.txt`, import.meta.url), "utf8")
  test.each(Object.entries(SPELLINGS))(`${name} is read alike %s`, (_, respell) => {
    expect(summary(respell(source))).toEqual(expected)
  })
}

test.each([
  ["<!--\n- [ ] b\n-->", "4: boxHidden"],
  ["- [ ]", "3: boxWithoutText"],
  ["[ ] b", "3: boxOutsideList"],
  ["- **[ ] b**", "3: boxOutsideList"],
  ["- `[x]` b", "3: boxOutsideList"],
  ["- \\[ \\] b", "3: boxOutsideList"],
  ["- ☐ b", "3: boxOutsideList"],
  ["## Pack [x]", "3: boxOutsideList"],
  ["## Checks\nVerify: `make`", "4: checkWithoutBox"],
  ["- [ ] b, verify: `make`", "3: checkWithoutBox"],
  ["## Verification\n\n```sh\nmake\n```", "3: checkWithoutBox"],
  ["<verify>make</verify>", "3: checkWithoutBox"],
  ["Then verify: `make`", "3: checkWithoutBox"],
  ["Like so:\nverify it, verify: `make`", "4: checkWithoutBox"],
  ["```\nVerify: `make`\n```", "4: checkInCode"],
])("%j is reported", (lines, expected) => {
  expect(summary(`- [ ] a\n\n${lines}`).at(-1)).toBe(expected)
})

test("brackets in code, in backticks and in links are not reported", () => {
  expect(summary("- [ ] a\n\nUse `- [ ]` as [x](a.md) says.\n\n```js\nconst a = [ ]\n[x] = a\n```")).toEqual(["[ ] a"])
})

test.each([
  ["- [ ] a\n<<<<<<< HEAD\n- [x] b\n=======\n- [ ] b\n>>>>>>> side", "has a merge conflict at line 2."],
  [`- [ ] a\n  verify: \`echo ${"x".repeat(2000)} && false\``, "gives the box at line 1 a check of more than 2000"],
  ["- [ ] a\n>>>>>>> side", "has a merge conflict at line 2."],
  ["---\nname: Parcel\ntodos:\n  - id: pack\n    status: pending\n---\n# Parcel", '"todos:" in its front matter'],
  ["Plan\n\n[ ] a\n[ ] b", '"- [ ] Task"; lines 3, 4: a box that begins no bullet or heading.'],
])("%j is refused with its cause", (source, cause) => {
  expect(explainFile("plan.md", Result.merge(readPlan(source)))).toContain(cause)
})

test("tasks in the front matter are reported where the file has boxes too", () => {
  const { skipped } = Result.getOrThrow(readPlan("---\ntodos:\n  - id: pack\n---\n- [x] Buy tape"))
  expect(skipped).toEqual([{ line: 2, reason: "boxHidden" }])
})

test("an example of a conflict is none", () => {
  expect(summary("- [ ] a\n\n```\n<<<<<<< HEAD\n=======\n>>>>>>> side\n```")).toEqual(["[ ] a"])
})

const indent = fc.constantFrom("", "", "", " ", "  ", "    ", "\t", "        ", "> ", "  > ")
const boxLine = fc.tuple(
  fc.constantFrom("- ", "* ", "1. ", "7) ", "## ", "### T1 ", "", "- - "),
  fc.constantFrom("[ ]", "[x]", "[X]", "[ ]*"),
  fc.constantFrom(" a", " 2. b", " 2.1 c", " **d**", ""),
)
const checkLine = fc.tuple(fc.constantFrom("Verify: ", "- **verify:** "), fc.constantFrom("`a`", "`a b`, `c`", "`a` b"))
const otherLine = fc.oneof(
  fc.constantFrom("", "", "```", "```sh", "````", "~~~", "---", "===", "<!--", "-->", "<pre>", "<details>", "# H"),
  fc.constantFrom("key: value", "- plain", "note: n", "Verify:", "- `a`", "| a |", "prose"),
  fc.string({ unit: "binary", maxLength: 5 }).filter((text) => !/[\r\n]/.test(text)),
)
const anyLine = fc.record({
  indent,
  line: fc.oneof(
    boxLine.map((parts) => ({ kind: "box", text: parts.join("") })),
    checkLine.map((parts) => ({ kind: "check", text: parts.join("") })),
    { arbitrary: otherLine.map((text) => ({ kind: "other", text })), weight: 3 },
  ),
})

test("whatever a file holds, each box and check in it is taken or reported, and a tick changes one item", () => {
  const lines = fc.array(anyLine, { maxLength: 30, size: "max" })
  const property = fc.property(lines, fc.constantFrom("\n", "\r\n"), (lines, ending) => {
    const source = lines.map(({ indent, line }) => indent + line.text).join(ending)
    const { items, skipped } = readBoxes(source)
    const accounted = {
      box: [...items, ...skipped].map(({ line }) => line),
      check: [...items.flatMap((item) => item.checkLines), ...skipped.map(({ line }) => line)],
    }
    for (const [at, { line }] of lines.entries())
      if (line.kind !== "other") expect(accounted[line.kind]).toContain(at + 1)
    for (const [position, item] of items.entries()) {
      expect(item.parent ?? -1).toBeLessThan(position)
      const ticks = readBoxes(applySplices(source, tickOf(item, !item.ticked))).items.map(({ ticked }) => ticked)
      expect(ticks).toEqual(items.map((other) => other.ticked !== (other === item)))
    }
  })
  fc.assert(property, { seed: 1225, numRuns: 2000 })
}, 120_000)

import { expect, test } from "bun:test"
import { readBoxes } from "#core/markdown/read"

/** Each box as its text, after one ">" for each box around it, "+" if it is ticked and "?" if it is optional. */
function outline(source) {
  const boxes = readBoxes(source).items
  const depth = (box) => (box.parent === undefined ? 0 : 1 + depth(boxes[box.parent]))
  for (const box of boxes) expect(source.slice(box.offset, box.offset + box.mark.length)).toBe(box.mark)
  return boxes.map((box) => `${">".repeat(depth(box))}${box.ticked ? "+" : ""}${box.optional ? "?" : ""}${box.content}`)
}

const CASES = [
  ["plain bullets are details", "- [x] Mix\n  - flour\n  - _Needs: 3_\n- [ ] Bake\n- eat", ["+Mix", "Bake"]],
  ["prose and tables are not items", "Use [x] here\n\n[ ] bare\n\n| a | [ ] |\n\n- [ ] Mix\n  | b |", ["Mix"]],
  ["fenced code is not read", "~~~\n- [ ] no\n```\n~~~\n- [X] Mix\n  ```\n  - [ ] no\n  ```", ["+Mix"]],
  ["an over-indented fence is code", "- [ ] Mix\n      ```\n      - [ ] no\n      ```\n- [ ] Bake", ["Mix", "Bake"]],
  ["an unclosed fence ends with its item", "- [ ] Mix\n  ```\n- [ ] Bake", ["Mix", "Bake"]],
  ["indented code is not read", "Like so:\n\n    - [ ] no\n      - [ ] no\n\n- [ ] Mix", ["Mix"]],
  ["front matter is not read", "---\ntags:\n  - [ ] no\n---\n- [ ] Mix", ["Mix"]],
  ["a leading rule is not front matter", "---\n- [ ] Mix: well\n---\n- [ ] Bake", ["Mix: well", "Bake"]],
  ["comments are not read", "<!-- a -->\n- [ ] Mix\n<!--\n- [ ] no\n\n- [ ] no\n-->\n- [ ] Bake", ["Mix", "Bake"]],
  ["pre is code", "<pre>\n- [ ] no\n</pre>\n- [ ] Mix", ["Mix"]],
  ["details hold boxes", "<details>\n<summary>S</summary>\n- [ ] Mix\n```\n- [ ] no\n```\n</details>", ["Mix"]],
  ["details may indent their boxes", "<details>\n    - [ ] Mix\n</details>", ["Mix"]],
  ["quotes hold boxes", "- [ ] Mix\n> - [ ] Bake\n>   slowly\n>   - [x] Heat", ["Mix", "Bake slowly", ">+Heat"]],
  ["a quote can hold a sub-step", "- [ ] Mix\n  > - [ ] Sift", ["Mix", ">Sift"]],
  ["a star for optional is no part of the text", "- [x]* Mix\n- [ ]\\* Bake\n- [ ]*Eat*", ["+?Mix", "?Bake", "*Eat*"]],
  ["other marks are open", "- [-] a\n- [~] b\n- [o] c\n- [] d\n- [🚧] e\n- [✔️] f", ["a", "b", "c", "d", "e", "f"]],
  ["boxes may be padded or tight", "-[ ] a\n-[x]b\n- [ x] c\n- [x ] d\n- [  ] e", ["a", "+b", "+c", "+d", "e"]],
  ["links and labels are no boxes", "- [x](a.md)\n- [x][b]\n- [x]: c\n- [P] parallel\n- [1] Knuth\n- []byte", []],
  ["any bullet will do", "Steps:\n7. [ ] a\n8) [x] b\n* [ ] c\n+ [ ] d\n• [ ] e", ["a", "+b", "c", "d", "e"]],
  [
    "the first paragraph is the text",
    "- [ ] Mix *the*  \n      `dough` of\n  1999.\n\n  More",
    ["Mix *the* `dough` of 1999."],
  ],
  ["a box with no text is no item", "- [ ]\n  - [x] \n- [ ]\n  Bake", ["Bake"]],
  ["an underline does not make a box a heading", "- [ ] Mix\n  -\n- [ ] Bake\n  ===", ["Mix", "Bake"]],
  ["a plain bullet may lie between", "- [ ] a\n  - dry\n    - [ ] b\n- wet\n  - [ ] c", ["a", ">b", "c"]],
  ["tabs nest", "- [ ] a\n\t- [ ] b\n\t\t-\t[ ] c\n    - [ ] d", ["a", ">b", ">>c", ">d"]],
  ["over-indented boxes nest", "- [ ] a\n        - [ ] b\n        - detail\n\n        - [ ] c", ["a", ">b", ">c"]],
  ["two columns nest and one does not", "10. [ ] a\n  - [ ] b\n- [ ] c\n - [ ] d", ["a", ">b", "c", "d"]],
  ["prose and headings end a parent", "- [ ] a\n\nText\n  - [ ] b\n# H\n   - [ ] c", ["a", "b", "c"]],
  ["no-break spaces are spaces", "-\u00a0[\u00a0]\u00a0a\n\u00a0\u00a0-\u00a0[x]\u00a0b", ["a", ">+b"]],
  ["a check is not text", "- [ ] a\n  verify: `make`\n- [ ] b\n  - verify: `make`", ["a", "b"]],
  ["a block may hold a block", "- [ ] a\n\n```md\n# G\n```sh\nmake\n```\n- [ ] no\n```\n\n- [ ] b", ["a", "b"]],
  ["a longer fence holds shorter ones", "````\n```\n- [ ] no\n````\n- [ ] a", ["a"]],
  ["a fence that never closes hides nothing", "- [ ] a\n\n```sh\nmake\n\n- [ ] b", ["a", "b"]],
  ["a later block does not close it", "```sh\nmake\n- [ ] a\n```md\n- [ ] no\n```\n- [ ] b", ["a", "b"]],
  ["code that is not indented hides nothing", "- [ ] a\n  ```sh\nmake\n  ```\n- [ ] b\n\n```sh\nc\n```", ["a", "b"]],
  ["an over-indented fence may never close", "- [ ] a\n        ```\n        - [ ] b", ["a", ">b"]],
  ["a section between two rules is read", "---\n# Parcel\n\nGoal: send it.\n\n- [ ] a\n\n---\n\n- [x] b", ["a", "+b"]],
  ["front matter may hold a sequence", "---\n# c\ntags:\n- a\nbody: |\n  - [ ] no\n---\n- [ ] a", ["a"]],
  ["a heading may be a box", "### [x] T1 a\n- [x] b\n### [ ] T2 c\n## Notes\n- [ ] d", ["+T1 a", ">+b", "T2 c", "d"]],
  ["headings nest by their level", "## [ ] a\n### Files\n- [ ] b\n### [ ]* c\n## [ ] d", ["a", ">b", ">?c", "d"]],
  ["a heading may dress its box", "## `[x]` a\n## - [ ] b\n## **[ ] c**\n## **[x]** d ##", ["+a", "b", "**c**", "+d"]],
  ["a heading's label may come first", "## Task 1: [ ] a\n## 2. [x] b\n## T3 c [x]", ["Task 1: a", "+2. b", "+T3 c"]],
  ["a heading may speak of a box", "## What [x] means\n## Step 1: draw [ ] here\n## [x](a.md)\n## [1] Knuth", []],
  [
    "dotted numbers nest at one indent",
    "- [ ] 2. a\n- [ ] 2.1 b\n- [ ] 2.1.1 c\n- [ ] **2.2** d\n  - [ ] e\n- [ ] 2.3 f\n- [ ] 21.1 g\n- [ ] 3.1 h",
    ["2. a", ">2.1 b", ">>2.1.1 c", ">**2.2** d", ">>e", ">2.3 f", "21.1 g", "3.1 h"],
  ],
  ["dotted numbers may follow a word", "- [ ] Task 1: a\n- [ ] Subtask 1.1: b", ["Task 1: a", ">Subtask 1.1: b"]],
  ["dotted numbers do not nest across a heading", "- [ ] Step 2: a\n## Next\n- [ ] 2.1 b", ["Step 2: a", "2.1 b"]],
  ["the sub-steps of an optional box are optional", "- [ ]* a\n  - [ ] b\n- [ ] c", ["?a", ">?b", "c"]],
  ["a title in bold is the whole text", "- [ ] **T01: Mix** `est:5m`\n  Use the blue bowl.", ["**T01: Mix** `est:5m`"]],
  ["a field is not text", "- [ ] Mix\n  well\n  Files: a.ts\n- [ ] Bake\n**Run:** `make`", ["Mix well", "Bake"]],
]

test.each(CASES)("%s", (_, source, expected) => {
  expect(outline(source)).toEqual(expected)
  expect(outline(`\ufeff${source.replaceAll("\n", "\r\n")}\r\n`)).toEqual(expected)
  expect(outline(source.replaceAll("\n", "\r"))).toEqual(expected)
})

test("the group is the nearest heading above", () => {
  const boxes = readBoxes("- [ ] a\n# Oven #\n- [ ] a\n```\n# no\n```\n- [ ] a\n\nTable\n---\n- [ ] a").items
  expect(boxes.map((box) => box.group)).toEqual([undefined, "Oven", "Oven", "Table"])
})

test("a note belongs to the box that it is directly under", () => {
  const boxes = readBoxes("- [ ] a\n  note: one\n  two\n- [ ] b\n  - [ ] c\n  - note: three\n- [ ] d\n- note: no").items
  expect(boxes.map((box) => box.note)).toEqual(["one two", "three", undefined, undefined])
})

test("no box is lost to deep nesting", () => {
  const source = Array.from({ length: 900 }, (_, depth) => `${"  ".repeat(depth)}- [ ] a\n\n`).join("")
  const parents = readBoxes(`${source}- [ ] last`).items.map((box) => box.parent)
  expect(parents).toEqual([undefined, ...Array(899).keys(), undefined])
  expect(outline(`${">".repeat(50_000)} - [ ] a\n\n${"- ".repeat(50_000)}[ ] b`)).toEqual(["a", "b"])
})

test("a box knows its whole path of headings", () => {
  const { items } = readBoxes("# Plan\n## Oven\n### Tests\n- [ ] a\n## [x] Table\n- [ ] a")
  expect(items.map(({ headings, group }) => [headings.join("/"), group])).toEqual([
    ["Plan/Oven/Tests", "Tests"],
    ["Plan", "Plan"],
    ["Plan/Table", "Plan"],
  ])
})

test.each([
  ["bullets under a box", "- [ ] a\n  - blue\n    - dark\n- [ ] b", ["- blue\n  - dark", ""]],
  [
    "all up to the next box",
    "- [ ] a\n\nSo:\n\n```js\n  x\n```\n\n- y\n\n- [ ] b",
    ["So:\n\n```js\n  x\n```\n\n- y", ""],
  ],
  ["what stands around the sub-steps", "- [ ] a\n  - x\n  - [ ] b\n    - y\n  - z\n\nw", ["  - x\n  - z\n\nw", "- y"]],
  ["a heading's section", "## [ ] a\nx\n### Files\ny\n## Notes\nno", ["x\n### Files\ny"]],
  ["not what follows a heading or a rule", "- [ ] a\n# H\nno\n- [ ] b\n\n---\nno", ["", ""]],
  ["not the next bullet of the list", "- [ ] a\n- no\n  - no", [""]],
  ["not a note, a check or a bare tag", "- [ ] a\n  - note: x\n  - verify: `make`\n\n</details>\n<!-- end -->", [""]],
  ["a check that says more", "- [ ] a\n  - Verify: `make all` prints 3", ["- Verify: `make all` prints 3"]],
])("details are %s", (_, source, expected) => {
  expect(readBoxes(source).items.map((item) => item.details)).toEqual(expected)
})

test("a box knows where its parts stand", () => {
  const source =
    "# H\n- [x] Mix\n  well \n  - note: a\n  - Verify:\n    ```\n    make\n    ```\n  - blue\n\n  - [ ] Sift"
  const [box] = readBoxes(source).items
  expect(box).toMatchObject({ line: 2, noteLines: [4], checkLines: [5, 6, 7, 8], lastLine: 9 })
  expect(source.slice(box.textStart, box.textEnd)).toBe("Mix\n  well")
})

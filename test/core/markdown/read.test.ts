import { expect, test } from "bun:test"
import { readBoxes } from "#core/markdown/read"

/** Each box as its mark and text, after one ">" for each box around it. */
function outline(source) {
  const boxes = readBoxes(source)
  const depth = (box) => (box.parent === undefined ? 0 : 1 + depth(boxes[box.parent]))
  for (const box of boxes) expect(source.slice(box.offset, box.offset + box.mark.length)).toBe(box.mark)
  return boxes.map((box) => `${">".repeat(depth(box))}${box.done ? "+" : ""}${box.text}`)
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
  ["a star for optional is dropped", "- [x]* Mix\n- [ ]\\* Bake\n- [ ]*Eat*", ["+Mix", "Bake", "*Eat*"]],
  ["other marks are open", "- [-] a\n- [~] b\n- [o] c\n- [] d\n- [🚧] e\n- [✔️] f", ["a", "b", "c", "d", "e", "f"]],
  ["boxes may be padded or tight", "-[ ] a\n-[x]b\n- [ x] c\n- [x ] d\n- [  ] e", ["a", "+b", "+c", "+d", "e"]],
  ["links and labels are no boxes", "- [x](a.md)\n- [x][b]\n- [x]: c\n- [P] parallel\n- [1] Knuth\n- []byte", []],
  ["any bullet will do", "Steps:\n7. [ ] a\n8) [x] b\n* [ ] c\n+ [ ] d\n• [ ] e", ["a", "+b", "c", "d", "e"]],
  [
    "the first paragraph is the text",
    "- [ ] Mix *the*  \n      `dough` of\n  1999.\n\n  More",
    ["Mix *the* `dough` of 1999."],
  ],
  ["a box may have no text", "- [ ]\n  - [x] \n- [ ]\n  Bake", ["", ">+", "Bake"]],
  ["an underline does not make a box a heading", "- [ ] Mix\n  -\n- [ ] Bake\n  ===", ["Mix", "Bake"]],
  ["a plain bullet may lie between", "- [ ] a\n  - dry\n    - [ ] b\n- wet\n  - [ ] c", ["a", ">b", "c"]],
  ["tabs nest", "- [ ] a\n\t- [ ] b\n\t\t-\t[ ] c\n    - [ ] d", ["a", ">b", ">>c", ">d"]],
  ["over-indented boxes nest", "- [ ] a\n        - [ ] b\n        - detail\n\n        - [ ] c", ["a", ">b", ">c"]],
  ["two columns nest and one does not", "10. [ ] a\n  - [ ] b\n- [ ] c\n - [ ] d", ["a", ">b", "c", "d"]],
  ["prose and headings end a parent", "- [ ] a\n\nText\n  - [ ] b\n# H\n   - [ ] c", ["a", "b", "c"]],
  ["no-break spaces are spaces", "-\u00a0[\u00a0]\u00a0a\n\u00a0\u00a0-\u00a0[x]\u00a0b", ["a", ">+b"]],
  ["a check is not text", "- [ ] a\n  verify: `make`\n- [ ] b\n  - verify: `make`", ["a", "b"]],
]

test.each(CASES)("%s", (_, source, expected) => {
  expect(outline(source)).toEqual(expected)
  expect(outline(`\ufeff${source.replaceAll("\n", "\r\n")}\r\n`)).toEqual(expected)
  expect(outline(source.replaceAll("\n", "\r"))).toEqual(expected)
})

test("the group is the nearest heading above", () => {
  const boxes = readBoxes("- [ ] a\n# Oven #\n- [ ] a\n```\n# no\n```\n- [ ] a\n\nTable\n---\n- [ ] a")
  expect(boxes.map((box) => box.group)).toEqual([undefined, "Oven", "Oven", "Table"])
})

test("a note belongs to the box that it is directly under", () => {
  const boxes = readBoxes("- [ ] a\n  note: one\n  two\n- [ ] b\n  - [ ] c\n  - note: three\n- [ ] d\n- note: no")
  expect(boxes.map((box) => box.note)).toEqual(["one two", "three", undefined, undefined])
})

test("no box is lost to deep nesting", () => {
  const source = Array.from({ length: 900 }, (_, depth) => `${"  ".repeat(depth)}- [ ] a\n\n`).join("")
  const parents = readBoxes(`${source}- [ ] last`).map((box) => box.parent)
  expect(parents).toEqual([undefined, ...Array(899).keys(), undefined])
  expect(outline(`${">".repeat(50_000)} - [ ] a\n\n${"- ".repeat(50_000)}[ ] b`)).toEqual(["a", "b"])
})

test.each([">", "[", "- ", " ", "`", "a\n", "- [ ] a\n", "> # a\nb\n", "<!-- todo:"])(
  "a long run of %j is read in linear time",
  (piece) => {
    const started = performance.now()
    expect(readBoxes(`- [ ] a ${piece.repeat(10_000)}b\n\n${piece.repeat(20_000)}\n\n`).length).toBeGreaterThan(0)
    expect(performance.now() - started).toBeLessThan(2000)
  },
)

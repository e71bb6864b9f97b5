import { expect, test } from "bun:test"
import * as fc from "fast-check"
import { decodeChecklist, withTicks } from "#core/files/checklist-file"
import { readBoxes } from "#core/markdown/read"

const row = fc.record({
  before: fc.constantFrom("- ", "  * ", "> 1. ", "-", "-\u00a0", "# 計画 🍞\r\n- "),
  mark: fc.constantFrom(" ", "x", "X", "-", "", "\u00a0", "🚧", "✔️"),
  after: fc.constantFrom(" same", " größer 👩‍🍳 [ ]", "* same"),
  ending: fc.constantFrom("\n", "\r\n", "\r", "\r\n\r\n"),
})
const write = (bom, rows) => bom + rows.map((r) => `${r.before}[${r.mark}]${r.after}${r.ending}`).join("")

test("a tick changes the bytes of its own mark and no others", () => {
  const rows = fc.array(row, { minLength: 1 })
  const property = fc.property(fc.constantFrom("", "\ufeff"), rows, fc.nat(), fc.boolean(), (bom, rows, pick, done) => {
    const position = pick % rows.length
    const source = decodeChecklist(Buffer.from(write(bom, rows)))
    const isAlreadySo = /x/i.test(rows[position].mark) === done
    const expected = isAlreadySo ? rows : rows.with(position, { ...rows[position], mark: done ? "x" : " " })
    const { items } = readBoxes(source)
    const ticked = withTicks(source, items, (box) => (box === items[position] ? done : box.ticked))
    expect(Buffer.from(ticked)).toEqual(Buffer.from(write(bom, expected)))
    expect(readBoxes(ticked).items.map((box) => box.mark)).toEqual(expected.map((r) => r.mark))
  })
  fc.assert(property, { seed: 1225, numRuns: 500 })
})

test.each([
  ["UTF-16", Buffer.from("\ufeff- [ ] a", "utf16le")],
  ["Latin-1", Buffer.from("- [ ] café au lait", "latin1")],
])("%s is not decoded", (_, bytes) => {
  expect(decodeChecklist(bytes)).toBeUndefined()
})

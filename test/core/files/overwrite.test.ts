import { afterAll, expect, test } from "bun:test"
import { readFileSync, rmSync, statSync, writeFileSync } from "node:fs"
import { overwrite } from "#core/files/overwrite"
import { scratch } from "#harness/host/sandbox"

const folder = scratch()
afterAll(() => rmSync(folder, { recursive: true }))
const READ = "- [ ] a\n- [] b\n"

function attempt(found, wanted) {
  const path = `${folder}/plan.md`
  writeFileSync(path, found)
  const { ino } = statSync(path)
  const written = overwrite(path, Buffer.from(READ), Buffer.from(wanted))
  return { written, text: readFileSync(path, "utf8"), isSameFile: statSync(path).ino === ino }
}

test.each(["- [x] a\n- [] b\n", "- [x] a\n- [x] b\n", "- [] b\n"])("a file is changed in place, to %j", (wanted) => {
  expect(attempt(READ, wanted)).toEqual({ written: true, text: wanted, isSameFile: true })
})

test.each([
  ["emptied", ""],
  ["half saved", "- [ ] a\n"],
  ["longer", `${READ}- [ ] c\n`],
  ["ticked", "- [x] a\n- [] b\n"],
])("a file that is %s since it was read is not written", (_, found) => {
  expect(attempt(found, "- [ ] a\n- [x] b\n")).toMatchObject({ written: false, text: found })
})

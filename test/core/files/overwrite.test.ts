import { afterAll, expect, spyOn, test } from "bun:test"
import * as fs from "node:fs"
import { readFileSync, rmSync, statSync, writeFileSync } from "node:fs"
import * as Result from "effect/Result"
import { writeSource } from "#core/files/checklist-file"
import { scratch } from "#harness/host/sandbox"

const folder = scratch()
afterAll(() => rmSync(folder, { recursive: true }))
const READ = "- [ ] a\n- [] b\n"

function overwrite(path, read, wanted) {
  return Result.merge(writeSource(path, { bytes: Buffer.from(read) }, wanted))?.kind ?? "written"
}

function attempt(found, wanted) {
  const path = `${folder}/plan.md`
  writeFileSync(path, found)
  const { ino } = statSync(path)
  const written = overwrite(path, READ, wanted)
  return { written, text: readFileSync(path, "utf8"), isSameFile: statSync(path).ino === ino }
}

test.each(["- [x] a\n- [] b\n", "- [x] a\n- [x] b\n", "- [] b\n"])("a file is changed in place, to %j", (wanted) => {
  expect(attempt(READ, wanted)).toEqual({ written: "written", text: wanted, isSameFile: true })
})

test.each([
  ["emptied", ""],
  ["half saved", "- [ ] a\n"],
  ["longer", `${READ}- [ ] c\n`],
  ["ticked", "- [x] a\n- [] b\n"],
])("a file that is %s since it was read is not written", (_, found) => {
  expect(attempt(found, "- [ ] a\n- [x] b\n")).toMatchObject({ written: "busy", text: found })
})

test("a save at the very moment of a tick is reported, and no second write guesses at a repair", () => {
  const path = `${folder}/plan.md`
  const plan =
    "- [ ] Find a box that is large enough\n- [ ] Pack the parcel with care\n- [ ] Post it before the office closes\n"
  writeFileSync(path, plan)
  const { writeSync } = fs
  using spy = spyOn(fs, "writeSync").mockImplementationOnce((...args) => {
    writeFileSync(path, `# Parcel\n${plan}`)
    return writeSync(...args)
  })
  const written = overwrite(path, plan, plan.replace("[ ] Post", "[x] Post"))
  const struck = Buffer.from(`# Parcel\n${plan}`)
  struck.write("x", plan.indexOf(" ] Post"))
  expect([written, readFileSync(path, "utf8"), spy.mock.calls.length]).toEqual(["collided", `${struck}`, 1])
})

import { expect, test } from "bun:test"
import { posix, win32 } from "node:path"
import { expandHome, pathInside, pathKey, samePath } from "#core/paths"

test.each([
  ["C:\\Code\\App\\plan.md", "c:/code/app/PLAN.md"],
  ["C:\\code\\app\\", "C:\\code\\lib\\..\\app"],
  ["\\\\Server\\share\\app", "//server/share/app"],
])("on Windows, %s is %s", (one, other) => {
  expect(samePath(one, other, win32)).toBe(true)
})

test("on Windows, another drive is another path, and so is a drive's current folder", () => {
  const keys = ["C:\\app", "D:\\app", "C:\\", "C:"].map((path) => pathKey(path, win32))
  expect(new Set(keys).size).toBe(4)
})

test("elsewhere, case and backslashes count, and a final slash does not", () => {
  const keys = ["/app/Plan.md", "/app/plan.md", "/app\\plan.md", "/app/./sub/", "/"].map((path) => pathKey(path, posix))
  expect(keys).toEqual(["/app/Plan.md", "/app/plan.md", "/app\\plan.md", "/app/sub", "/"])
})

test("on Windows, a file is inside a folder however either is spelled", () => {
  const inside = ["c:/APP/src/a.ts", "C:\\application\\a.ts", "D:\\app\\a.ts"]
  expect(inside.map((path) => pathInside("C:\\app", path, win32))).toEqual(["src\\a.ts", undefined, undefined])
})

test("a tilde is the home folder before either of Windows' slashes, and in no other name", () => {
  const expanded = ["~\\plan.md", "~/plan.md", "~plan.md"].map((path) => expandHome(path, "C:\\Users\\a", win32))
  expect(expanded).toEqual(["C:\\Users\\a\\plan.md", "C:\\Users\\a\\plan.md", "~plan.md"])
  expect(expandHome("~\\plan.md", "/home/a", posix)).toBe("~\\plan.md")
})

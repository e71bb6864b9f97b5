// Holds the layout that docs/architecture.md shows. Imports of types count like any other.
import { expect, test } from "bun:test"
import { readFileSync } from "node:fs"
import { dirname, join, relative } from "node:path"
import { CHECKOUT } from "#harness/host/sandbox"

/** A folder imports only from the rows above it, so those of one row do not import each other. */
const ROWS = [
  ["library.ts", "paths.ts", "recent.ts"],
  ["list"],
  ["describe.ts", "markdown"],
  ["text"],
  ["input", "options.ts"],
  ["storage"],
  ["host"],
  ["journal"],
  ["checks", "files", "records", "plans"],
  ["edit"],
  ["calls", "user"],
  ["reminders"],
  ["loop"],
]

const CORE = "packages/core/src/"
const PLUGIN = "packages/plugin-todo/src/"

function importsOf(file) {
  const specifiers = readFileSync(join(CHECKOUT, file), "utf8").matchAll(/(?:from |import\()"([.#][^"]+)"/g)
  return [...specifiers].map(([, specifier]) =>
    specifier.startsWith(".")
      ? join(dirname(file), specifier)
      : `${specifier.replace("#core/", CORE).replace("#plugin/", PLUGIN)}.ts`,
  )
}

const files = [CORE, PLUGIN].flatMap((folder) =>
  [...new Bun.Glob("**/*.ts").scanSync(join(CHECKOUT, folder))].map((file) => folder + file),
)
const imports = new Map(files.map((file) => [file, importsOf(file).filter((other) => other.endsWith(".ts"))]))

test("each folder of core imports only from the rows above it", () => {
  const folderOf = (file) => relative(CORE, file).split("/")[0]
  const rowOf = (file) => ROWS.findIndex((row) => row.includes(folderOf(file)))
  const core = files.filter((file) => file.startsWith(CORE))
  const isAbove = (other, file) => rowOf(other) >= 0 && rowOf(other) < rowOf(file)
  const breaches = core.flatMap((file) =>
    imports
      .get(file)
      .filter((other) => folderOf(other) !== folderOf(file) && !isAbove(other, file))
      .map((other) => `${file} imports ${other}`),
  )
  expect(new Set(core.map(folderOf))).toEqual(new Set(ROWS.flat()))
  expect(breaches).toEqual([])
})

test("no file imports itself by way of others", () => {
  const visited = new Set()
  const circles = []
  const visit = (file, path) => {
    if (path.includes(file)) circles.push([...path.slice(path.indexOf(file)), file].join(" > "))
    if (visited.has(file)) return
    visited.add(file)
    for (const other of imports.get(file)) visit(other, [...path, file])
  }
  for (const file of files) visit(file, [])
  expect(circles).toEqual([])
})

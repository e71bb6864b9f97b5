// Holds the layout that docs/architecture.md shows. Imports of types count like any other.
import { expect, test } from "bun:test"
import { readFileSync } from "node:fs"
import { dirname, join, relative } from "node:path"
import { CHECKOUT } from "#harness/host/sandbox"

/** A folder imports only from the rows above it, so those of one row do not import each other. */
const ROWS = [
  ["library.ts", "paths.ts", "recent.ts"],
  ["list"],
  ["display.ts", "markdown"],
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

/** The same for the runner. Its rules come before its services, so they can use none. */
const RUNNER_ROWS = [
  ["error.ts", "events.ts", "link.ts", "prompts.ts"],
  ["contract", "attempt-state.ts"],
  ["state.ts"],
  ["verdict.ts"],
  ["schedule.ts", "briefing.ts"],
  ["views"],
  ["processes.ts", "journal.ts"],
  ["checks.ts"],
  ["workspace"],
  ["agent", "plan-file.ts"],
  ["changes.ts", "draft.ts", "status.ts", "worktree.ts"],
  ["restore.ts", "dictation.ts"],
  ["opening.ts"],
  ["turn.ts", "attempt.ts", "settle.ts"],
  ["run.ts"],
  ["commands", "remote"],
]

const CORE = "packages/core/src/"
const RUNNER = "packages/runner/src/"
const PLUGIN = "packages/plugin-todo/src/"

function importsOf(file) {
  const specifiers = readFileSync(join(CHECKOUT, file), "utf8").matchAll(/(?:from |import\()"([.#][^"]+)"/g)
  return [...specifiers].map(([, specifier]) =>
    specifier.startsWith(".")
      ? join(dirname(file), specifier)
      : `${specifier.replace("#core/", CORE).replace("#runner/", RUNNER).replace("#plugin/", PLUGIN)}.ts`,
  )
}

const files = [CORE, RUNNER, PLUGIN].flatMap((folder) =>
  [...new Bun.Glob("**/*.ts").scanSync(join(CHECKOUT, folder))].map((file) => folder + file),
)
const imports = new Map(files.map((file) => [file, importsOf(file).filter((other) => other.endsWith(".ts"))]))

test.each([
  [CORE, ROWS],
  [RUNNER, RUNNER_ROWS],
])("each part of %s imports only from the rows above it, and from core", (source, rows) => {
  const folderOf = (file) => relative(source, file).split("/")[0]
  const rowOf = (file) => rows.findIndex((row) => row.includes(folderOf(file)))
  const own = files.filter((file) => file.startsWith(source))
  const isAbove = (other, file) => (other.startsWith(source) ? rowOf(other) < rowOf(file) : other.startsWith(CORE))
  const breaches = own.flatMap((file) =>
    imports
      .get(file)
      .filter((other) => folderOf(other) !== folderOf(file) && !isAbove(other, file))
      .map((other) => `${file} imports ${other}`),
  )
  expect(new Set(own.map(folderOf))).toEqual(new Set(rows.flat()))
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

test("the terminal interface loads no library, which keeps its start short", () => {
  const transpiler = new Bun.Transpiler({ loader: "ts" })
  const loaded = new Set([join(CHECKOUT, PLUGIN, "tui.ts")])
  const libraries = []
  for (const file of loaded)
    for (const { path } of transpiler.scanImports(readFileSync(file, "utf8"))) {
      if (/^[.#]/.test(path)) loaded.add(Bun.resolveSync(path, dirname(file)))
      else if (!path.startsWith("opentui:")) libraries.push(`${relative(CHECKOUT, file)} imports ${path}`)
    }
  expect([libraries, loaded.size > 10]).toEqual([[], true])
})

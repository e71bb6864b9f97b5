import { afterAll, expect, test } from "bun:test"
import { mkdtempSync, rmSync } from "node:fs"
import * as Effect from "effect/Effect"
import { CHECKOUT, scratch, writeFiles } from "#harness/host/sandbox"
import { doctor as examine } from "#plugin/command/doctor"
import { THIS_COPY } from "#plugin/install/package"

const root = scratch()
afterAll(() => rmSync(root, { recursive: true }))

const GLOBAL = ".config/opencode/opencode.json"
const listed = (options, spec = CHECKOUT) => ({ plugin: [options ? [spec, options] : spec] })
const WORKING = { "project/opencode.json": listed(), "project/tui.json": listed() }
const OTHER = { "other/package.json": { name: "opencode-plugin-todo", version: "0.0.9" } }

/** The files are in a home folder, which holds the project. Paths in the output are shortened. */
async function doctor(files, env) {
  const home = mkdtempSync(`${root}/`)
  const texts = Object.entries(files).map(([name, value]) => [
    name,
    typeof value === "string" ? value : JSON.stringify(value),
  ])
  writeFiles(home, { "project/.git/HEAD": "", ...Object.fromEntries(texts) })
  const answer = await Effect.runPromise(examine(`${home}/project`, { HOME: home, ...env }))
  const output = answer.output.replaceAll(home, "~").replaceAll(CHECKOUT, "CLONE")
  const [, first, second, database, advice] = output.trimEnd().split("\n\n")
  return { exit: answer.exitCode, output, first, second, database, advice }
}

test("a sound installation is described, with the options that apply", async () => {
  const { exit, first, database, advice } = await doctor({
    ...WORKING,
    "project/opencode.json": listed({ continue: true }),
  })
  expect(first.split("\n")).toEqual([
    "OpenCode 1",
    `  In use: ~/project/opencode.json lists CLONE (${THIS_COPY.version})`,
    `  Checklist: ~/project/tui.json lists CLONE (${THIS_COPY.version})`,
    expect.stringMatching(/^ {2}Options: .*"continue":\{"limit":5\}/),
  ])
  expect([exit, database, advice]).toEqual([0, expect.stringContaining("not made yet"), "Nothing to mend."])
})

test("of a global and a project copy, the project's is in use on OpenCode 1, and the global on 2", async () => {
  const { first, second } = await doctor({ ...WORKING, ...OTHER, [GLOBAL]: listed(undefined, "../../other") })
  expect(first).toContain(`Not in use: ~/${GLOBAL} lists ../../other (0.0.9, in ~/other)\n  In use: ~/project`)
  expect(second).toMatch(/In use: ~\/.config.*\n {2}Not in use: ~\/project/)
})

test("a file with a byte order mark, CRLF, comments and a variable reads like a clean one", async () => {
  const text = '\ufeff{\r\n // Ours\r\n "plugins": [{"package": "{env:CLONE}",},],\r\n}\r\n'
  const { exit, first, second } = await doctor({ "project/opencode.jsonc": text }, { CLONE: CHECKOUT })
  expect([exit, first, second]).toEqual([0, "OpenCode 1: not listed", expect.stringContaining("In use: ~/project")])
})

test.each([
  [
    "no listing",
    { "project/opencode.json": { plugin: ["opencode-plugin-todoist", "file://./x.js"] } },
    "No opencode.json that applies to ~/project",
  ],
  ["no tui.json", { "project/tui.json": "" }, 'Add "plugin": ["CLONE"] to ~/project/tui.json'],
  ["another copy in tui.json", { ...OTHER, "project/tui.json": listed(undefined, "../other") }, "lists another copy"],
  ["a wrong option", { "project/opencode.json": listed({ hud: 3 }) }, '~/project/opencode.json: Option "hud" is 3'],
  ["enabled: false", { "project/opencode.json": listed({ enabled: false }) }, "turns the plugin off"],
  ["overruled options", { [GLOBAL]: listed({ continue: true }) }, `The options in ~/${GLOBAL} are ignored`],
  ["a moved clone", { [GLOBAL]: listed(undefined, "/gone/opencode-plugin-todo") }, "which is no folder with"],
  ["a removal", { "project/opencode.json": { plugins: [CHECKOUT, "-opencode-plugin-todo"] } }, "No opencode.json"],
  ["a file in the way", { ".local/share": "" }, "~/.local/share is not a folder"],
  ["broken JSON", { [GLOBAL]: '{"plugin": [' }, `~/${GLOBAL} cannot be read`],
  ["a damaged database", { ".local/share/opencode-plugin-todo/todo.db": "text ".repeat(99) }, "not a database"],
  [
    "a clone without its dependencies",
    {
      "other/package.json": { ...OTHER["other/package.json"], dependencies: { effect: "4" } },
      [GLOBAL]: listed(undefined, "../../other"),
    },
    'lacks effect. Run "npx bun@1.5.0 install --production" in ~/other',
  ],
])("%s is named, and the command exits with 1", async (_, files, message) => {
  const { exit, advice } = await doctor({ ...WORKING, ...files })
  expect([exit, advice.split("\n")]).toEqual([1, ["To mend", expect.stringContaining(message)]])
})

test("text from a file cannot steer the terminal", async () => {
  const { output } = await doctor({ [GLOBAL]: listed(undefined, "opencode-plugin-todo\x1b[2J\nNothing to mend.") })
  expect([output.includes("\x1b"), output.includes("\nNothing")]).toEqual([false, false])
})

test.each([
  ["~/lists/own.db", "~/lists/own.db"],
  [" ~/lists/ ", "~/lists/todo.db"],
  ["~", "~/todo.db"],
  ["own.db", "CLONE/own.db"],
  ["", "~/.local/share/opencode-plugin-todo/todo.db"],
])("OPENCODE_TODO_DB=%p puts the database at %s", async (given, path) => {
  expect((await doctor(WORKING, { OPENCODE_TODO_DB: given })).database).toBe(`Database: ${path}, not made yet`)
})

test.each(["server", "tui"])("OpenCode 2.1 finds %s at the root of a directory", async (entry) => {
  const [, target] = (await Bun.file(Bun.resolveSync(`${CHECKOUT}/${entry}`, CHECKOUT)).text()).match(/from "(.*)"/)
  expect(target).toBe((await import("../../package.json")).exports[`./${entry}`])
})

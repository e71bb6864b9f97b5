import { afterAll, expect, test } from "bun:test"
import { mkdirSync, mkdtempSync, rmSync, symlinkSync } from "node:fs"
import { dirname, win32 } from "node:path"
import * as Effect from "effect/Effect"
import { CHECKOUT, scratch, writeFiles } from "#harness/host/sandbox"
import { doctor as examine } from "#plugin/command/doctor"
import { folderOf } from "#plugin/install/listings"
import { THIS_COPY } from "#plugin/install/package"

const root = scratch()
afterAll(() => rmSync(root, { recursive: true }))

const GLOBAL = ".config/opencode/opencode.json"
const listed = (options, spec = CHECKOUT) => ({ plugin: [options ? [spec, options] : spec] })
const WORKING = { "project/opencode.json": listed(), "project/tui.json": listed() }
const OTHER = { "other/package.json": { name: "opencode-plugin-todo", version: "0.0.9" } }

/** The files are in a home folder, which holds the project. Paths in the output are shortened. */
async function doctor(files, env, links = {}) {
  const home = mkdtempSync(`${root}/`)
  const texts = Object.entries(files).map(([name, value]) => [
    name,
    typeof value === "string" ? value : JSON.stringify(value),
  ])
  writeFiles(home, { "project/.git/HEAD": "", ...Object.fromEntries(texts) })
  for (const [name, target] of Object.entries(links)) {
    mkdirSync(dirname(`${home}/${name}`), { recursive: true })
    symlinkSync(target, `${home}/${name}`)
  }
  const system = { OPENCODE_TEST_MANAGED_CONFIG_DIR: `${home}/etc`, KILO_TEST_MANAGED_CONFIG_DIR: `${home}/etc` }
  const answer = await Effect.runPromise(examine(`${home}/project`, { HOME: home, ...system, ...env }))
  const output = answer.output.replaceAll(home, "~").replaceAll(CHECKOUT, "CLONE")
  const paragraphs = output.split("\n\n")
  const [first, second, kilo, database] = ["OpenCode 1", "OpenCode 2", "Kilo", "Database"].map((title) =>
    paragraphs.find((paragraph) => paragraph.startsWith(title)),
  )
  return { exit: answer.exitCode, output, first, second, kilo, database, advice: paragraphs.at(-1) }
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
    expect.stringMatching(/^ {2}Options: .*"continue":\{\}/),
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
  expect([exit, first, second]).toEqual([
    0,
    expect.stringMatching(/^OpenCode 1: not listed/),
    expect.stringContaining("In use: ~/project"),
  ])
})

test.each([
  [
    "no listing",
    { "project/opencode.json": { plugin: ["opencode-plugin-todoist", "file://./x.js"] } },
    "No opencode.json that applies to ~/project",
  ],
  ["no tui.json", { "project/tui.json": "" }, 'Add "plugin": ["CLONE"] to ~/project/tui.json'],
  ["another copy in tui.json", { ...OTHER, "project/tui.json": listed(undefined, "../other") }, "lists another copy"],
  [
    "another version",
    {
      ...OTHER,
      "project/opencode.json": listed(undefined, "../other"),
      "project/tui.json": listed(undefined, "../other"),
    },
    "lists version 0.0.9, and this command",
  ],
  ["a wrong option", { "project/opencode.json": listed({ hud: 3 }) }, '~/project/opencode.json: Option "hud" is 3'],
  ["enabled: false", { "project/opencode.json": listed({ enabled: false }) }, "turns the plugin off"],
  ["overruled options", { [GLOBAL]: listed({ continue: true }) }, `The options in ~/${GLOBAL} are ignored`],
  ["a moved clone", { [GLOBAL]: listed(undefined, "/gone/opencode-plugin-todo") }, "which is no folder with"],
  ["a mistyped tarball", { [GLOBAL]: listed(undefined, "file:/opencode-plugin-todo-0.9.tgz") }, "does not exist"],
  ["a moved repository", { [GLOBAL]: listed(undefined, "git+file:///gone/opencode-plugin-todo") }, "does not exist"],
  ["a removal", { "project/opencode.json": { plugins: [CHECKOUT, "-opencode-plugin-todo"] } }, "No opencode.json"],
  ["a file in the way", { ".local/share": "" }, "~/.local/share is not a folder"],
  ["broken JSON", { [GLOBAL]: '{"plugin": [' }, `~/${GLOBAL} cannot be read`],
  ["a damaged database", { ".local/share/opencode-plugin-todo/todo.db": "text ".repeat(99) }, "not a database"],
  [
    "a clone without its dependencies",
    {
      "other/package.json": {
        ...OTHER["other/package.json"],
        version: THIS_COPY.version,
        dependencies: { effect: "4" },
      },
      [GLOBAL]: listed(undefined, "../../other"),
    },
    'lacks effect. Run "npx bun@1.5.0 install --production" in ~/other',
  ],
])("%s is named, and the command exits with 1", async (_, files, message) => {
  const { exit, advice } = await doctor({ ...WORKING, ...files })
  expect([exit, advice.split("\n")]).toEqual([1, ["To mend", expect.stringContaining(message)]])
})

const TUI = { "project/tui.json": listed() }
const inUse = (source) => expect.stringContaining(`In use: ${source} lists `)
const notListed = expect.stringContaining(": not listed")

test.each([
  [
    "OpenCode 1's config.json",
    { ".config/opencode/config.json": listed() },
    {},
    {},
    [inUse("~/.config/opencode/config.json"), notListed],
  ],
  ["the system's folder", { "etc/opencode.json": listed() }, {}, {}, [inUse("~/etc/opencode.json"), notListed]],
  [
    "a {file:…}",
    { [GLOBAL]: listed(undefined, "{file:~/spec}"), spec: `${CHECKOUT}\n` },
    {},
    {},
    Array(2).fill(inUse(`~/${GLOBAL}`)),
  ],
  [
    "a variable",
    {},
    { OPENCODE_CONFIG_CONTENT: JSON.stringify(listed()) },
    {},
    Array(2).fill(inUse("OPENCODE_CONFIG_CONTENT")),
  ],
  [
    "a script in plugins/",
    { "project/.opencode/plugins/todo.ts": `export { default } from "${CHECKOUT}/server.ts"` },
    {},
    {},
    Array(2).fill(inUse("~/project/.opencode/plugins/todo.ts")),
  ],
  [
    "a script that imports something else first",
    { "project/.opencode/plugins/todo.ts": `import b from "b"\nexport { default } from "${CHECKOUT}"` },
    {},
    {},
    Array(2).fill(inUse("~/project/.opencode/plugins/todo.ts")),
  ],
  [
    "a link to the entry in plugin/",
    {},
    {},
    { ".config/opencode/plugin/todo.ts": `${CHECKOUT}/server.ts` },
    Array(2).fill(inUse("~/.config/opencode/plugin/todo.ts")),
  ],
  [
    "a clone in plugins/",
    {},
    {},
    { ".config/opencode/plugins/todo": CHECKOUT },
    [notListed, inUse("~/.config/opencode/plugins/todo")],
  ],
])("the plugin is found in %s", async (_, files, env, links, expected) => {
  const { first, second, advice } = await doctor({ ...TUI, ...files }, env, links)
  expect([first, second, advice]).toEqual([...expected, "Nothing to mend."])
})

test.each(["", "#main"])("a local repository of any name is found before the host has installed it%s", async (ref) => {
  const folder = mkdtempSync(`${root}/`)
  writeFiles(folder, { "package.json": JSON.stringify(OTHER["other/package.json"]) })
  const { exit, second } = await doctor({ [GLOBAL]: { plugins: [`git+file://${folder}${ref}`] } })
  expect([exit, second]).toEqual([0, expect.stringContaining("(not installed yet)")])
})

test("a clone that is listed as file:../clone is known by its manifest, and another package is not", async () => {
  const entry = { "project/opencode.json": { plugins: ["file:../other"] } }
  const ours = await doctor({ ...entry, ...OTHER })
  expect([ours.exit, ours.second]).toEqual([0, expect.stringContaining("lists file:../other (not installed yet)")])
  expect((await doctor({ ...entry, "other/package.json": { name: "another" } })).second).toEqual(notListed)
})

test("a link to a copy is not taken for another copy", async () => {
  const { advice } = await doctor(
    { ...WORKING, "project/tui.json": listed(undefined, "../link") },
    {},
    { link: CHECKOUT },
  )
  expect(advice).toBe("Nothing to mend.")
})

test("OpenCode 1 reads a tui.json above the git root, but no opencode.json", async () => {
  expect((await doctor({ "project/opencode.json": listed(), "tui.json": listed() })).first).toContain(
    "Checklist: ~/tui",
  )
  expect((await doctor({ "opencode.json": listed() })).first).toEqual(notListed)
})

test("a listing that has no tui.json beside it is told to go into the global one", async () => {
  const { advice } = await doctor({ "etc/opencode.json": listed() })
  expect(advice).toContain('Add "plugin": ["CLONE"] to ~/.config/opencode/tui.json')
})

test("a miss names the files that were read", async () => {
  const { first } = await doctor({ [GLOBAL]: {}, "project/opencode.jsonc": { plugin: ["another"] } })
  expect(first).toBe(`OpenCode 1: not listed\n  Read: ~/${GLOBAL}, ~/project/opencode.jsonc`)
})

test("a variable that turns the project's configuration off is named, for the host that obeys it", async () => {
  const { exit, first, advice } = await doctor(WORKING, { OPENCODE_CONFIG_PROJECT_DISABLE: "1" })
  expect([exit, first]).toEqual([1, inUse("~/project/opencode.json")])
  expect(advice).toContain(
    "OPENCODE_CONFIG_PROJECT_DISABLE is set, so OpenCode 2 does not read ~/project/opencode.json",
  )
})

test("Kilo is described where it is in use, and does not read .opencode", async () => {
  expect((await doctor(WORKING)).kilo).toBeUndefined()
  const own = await doctor({ "project/.kilo/kilo.jsonc": listed(), "project/.kilo/tui.json": listed() })
  expect([own.exit, own.first, own.kilo]).toEqual([0, notListed, inUse("~/project/.kilo/kilo.jsonc")])
  const { kilo } = await doctor({ ".config/kilo/kilo.json": {}, "project/.opencode/opencode.json": listed() })
  expect(kilo).toBe("Kilo: not listed\n  Read: ~/.config/kilo/kilo.json")
})

test.each([
  ["C:\\code\\clone", "C:\\code\\clone"],
  ["C:/code/clone", "C:\\code\\clone"],
  ["..\\clone", "D:\\clone"],
  ["file:///C:/my%20code/clone", "C:\\my code\\clone"],
  ["git+https://example.com/clone.git", undefined],
])("on Windows, the spec %s names the folder %s", (spec, folder) => {
  expect(folderOf({ base: "D:\\project", spec }, win32)).toBe(folder)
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

import { Database } from "bun:sqlite"
import { expect, setDefaultTimeout, test } from "bun:test"
import { existsSync, mkdirSync, readFileSync, rmSync, symlinkSync, writeFileSync } from "node:fs"
import { dirname } from "node:path"
import { COMMAND } from "#harness/host/sandbox"
import { todo } from "../support/lists.ts"
import { simulatedHosts } from "../support/simulated.ts"

setDefaultTimeout(30_000)
const start = simulatedHosts()
const create = (...todos) => todo("create", { todos })
const check = (index) => todo("check", { index })

/** A home folder with a project in it, a host in that project, and the command as a shell would start it. */
function world() {
  const home = start().folder
  const path = `${home}/.local/share/opencode-plugin-todo/todo.db`
  const folder = (name) => {
    mkdirSync(`${home}/${name}`, { recursive: true })
    return `${home}/${name}`
  }
  const hostIn = (directory, installation) => start({ path, directory, installation })
  const project = folder("my project")
  const run = async (line, cwd = project) => {
    const child = Bun.spawn([COMMAND, ...line.split(" ").filter(Boolean)], {
      cwd,
      env: { HOME: home, PATH: `${dirname(process.execPath)}:${process.env.PATH}`, TZ: "UTC" },
      stderr: "pipe",
    })
    const [out, error, code] = await Promise.all([child.stdout.text(), child.stderr.text(), child.exited])
    return { out, error, code }
  }
  return { home, path, project, folder, hostIn, host: hostIn(project), run }
}

async function session(host, ...steps) {
  const opened = host.open()
  await host.turn(opened, ...steps)
  return opened
}

const answers = (code, line) => ({ code, out: `${line}\n`, error: "" })
const fails = (cause) => ({ code: 2, out: "", error: expect.stringMatching(`^opencode-todo: .*${cause}.*\n$`) })

function change(path, statement, ...values) {
  using database = new Database(path)
  database.run(statement, values)
}

test("status exits with 1 while something is open, and with 0 once all is done or cancelled", async () => {
  const { host, run } = world()
  const opened = await session(host, create("One", "Two"), check(0))
  expect(await run("status")).toEqual(answers(1, "1 of 2 done, 1 open"))
  await host.turn(opened, todo("update", { index: 1, status: "cancelled" }))
  expect(await run("status")).toEqual(answers(0, "1 of 2 done, 1 cancelled"))
})

test("show gives checks, claims and records in words, as JSON and as Markdown", async () => {
  const { host, path, project, run } = world()
  const { id } = await session(host, create("Anything"))
  const record = {
    started: 1_800_000_000_000,
    milliseconds: 65_000,
    steps: 3,
    files: ["a.ts"],
    command: { text: "bun test", exit: 0 },
    subagents: [{ title: "Explore", open: 1 }],
    closedBy: "check",
  }
  const items = [
    { content: "Parse", status: "completed", checks: ["bun test"], verified: true, record },
    { content: "Print", status: "in_progress", checks: ["make"], checksBy: "user", awaits: ["make"] },
    { content: "Ship", status: "pending", after: [1], group: "Later" },
    { content: "Tag", status: "blocked", parent: 2, note: "No key", group: "Later" },
  ]
  change(path, "UPDATE journal SET list = ? WHERE list IS NOT NULL", JSON.stringify({ items }))

  const summary = "1 of 4 done (1 verified), 3 open (1 claimed, 1 blocked)"
  expect(await run("status")).toEqual(answers(1, summary))
  expect(await run("show")).toEqual(
    answers(
      0,
      `Session ${id}, 2027-01-15 08:00

0  verified     Parse
                  Check:    bun test (the model's)
                  Ran:      2027-01-15 08:00, 1m 5s, 3 steps
                  Files:    a.ts
                  Command:  bun test (exit 0)
                  Subagent: Explore (left 1 open)
                  Closed:   by its check, verified
1  claimed      Print
                  Check:    make (the user's)
                  Claimed:  waits for make

Later
2  waiting      Ship
                  After:    1
3  blocked        Tag
                    Note:     No key
                    After:    1

${summary}`,
    ),
  )

  const plain = { parent: null, group: null, after: [], waiting: false, note: null, verify: null, record: null }
  const bare = { ...plain, unaccepted: null, optional: false, checks: [], claimed: false, awaits: [], verified: false }
  const recorded = { ...record, started: "2027-01-15T08:00:00.000Z", moreFiles: false }
  expect(JSON.parse((await run("show --json")).out)).toEqual({
    session: id,
    directory: project,
    file: null,
    updated: expect.stringMatching(/^2027-01-15T08:00:00\.\d{3}Z$/),
    setAside: false,
    open: 3,
    openSetAside: 0,
    skipped: [],
    items: [
      { ...bare, index: 0, ...items[0], verify: "bun test", checks: ["bun test"], record: recorded },
      {
        ...bare,
        index: 1,
        content: "Print",
        status: "in_progress",
        verify: "make",
        checks: ["make"],
        claimed: true,
        awaits: ["make"],
      },
      { ...bare, index: 2, ...items[2], waiting: true },
      { ...bare, index: 3, ...items[3], waiting: true },
    ],
  })
  expect((await run("show --markdown")).out).toMatch(
    /^- \[x\] Parse.*\n- \[ \] Print.*\n## Later\n.*\n {2}- \[ \] Tag/s,
  )
})

test("the latest list is of either host, and never a subagent's or another project's", async () => {
  const { host, hostIn, folder, project, run } = world()
  const first = await session(host, create("First"), check(0))
  const second = await session(hostIn(project, "opencode2 /some where/host.db"), create("Second", "More"))
  const child = host.open({ parent: first.id })
  await host.turn(child, create("Child"))
  const foreign = await session(hostIn(folder("other/my project")), create("Foreign"))
  await session(host)

  expect(await run("list")).toEqual(
    answers(
      0,
      `${second.id}  2027-01-15 08:00  0 of 2 done, 2 open  Second\n${first.id}  2027-01-15 08:00  1 of 1 done          First`,
    ),
  )
  expect(await run("status")).toEqual(answers(1, "0 of 2 done, 2 open"))
  expect(await run(`status --session ${first.id}`)).toEqual(answers(0, "1 of 1 done"))
  expect((await run(`show --session ${child.id}`)).out).toContain("Child")
  expect((await run(`list --session ${foreign.id}`)).out).toEndWith("Foreign\n")
  expect(await run("status --session ses_none")).toEqual(fails("No session ses_none"))
})

test("a project is found from a subfolder and through a symbolic link, but not from another project", async () => {
  const { home, host, hostIn, folder, project, run } = world()
  await session(hostIn(home), create("At home"))
  await session(host, create("One"))
  symlinkSync(project, `${home}/link`)
  const open = answers(1, "0 of 1 done, 1 open")
  expect(await run("status", folder("my project/src/deep"))).toEqual(open)
  expect(await run("status", `${home}/link/src`)).toEqual(open)
  expect(await run("status", dirname(folder("my project/vendor/.git")))).toEqual(fails("no todo list for .*vendor"))
  expect(await run("status", folder("unrelated"))).toEqual(fails("no todo list for .*unrelated"))
  await session(hostIn(`${home}/link`), create("Started through the link"), check(0))
  expect(await run("status")).toEqual(answers(0, "1 of 1 done"))
})

test("the project's own Bun settings do not reach the command", async () => {
  const { host, project, run } = world()
  await session(host, create("One"), check(0))
  writeFileSync(`${project}/bunfig.toml`, 'preload = ["./missing.ts"]')
  writeFileSync(`${project}/.env`, "XDG_DATA_HOME=elsewhere")
  expect(await run("status")).toEqual(answers(0, "1 of 1 done"))
})

test("work that was set aside counts as open until it is resumed and finished", async () => {
  const { host, run } = world()
  const opened = await session(host, create("One", "Two"))
  await host.turn(opened, create("Side task"), check(0))
  expect(await run("status")).toEqual(answers(1, "1 of 1 done; 2 open in 1 list set aside"))
  expect(JSON.parse((await run("show --json")).out)).toMatchObject({ setAside: false, open: 0, openSetAside: 2 })
  await host.turn(opened, todo("resume"), check(0))
  await host.edit(opened, { action: "clear" })
  expect(await run("status")).toEqual(answers(1, "set aside: 1 of 2 done, 1 open"))
  await host.turn(opened, todo("resume"), check(1))
  expect(await run("status")).toEqual(answers(0, "2 of 2 done"))
})

test("an older session's list does not stand in for one that was emptied or damaged, nor a run for a damaged one", async () => {
  const { host, path, run } = world()
  await session(host, create("Old"), check(0))
  const opened = await session(host, create("New"), check(0))
  await host.edit(opened, { action: "clear" })
  expect(await run("status")).toEqual(fails(`${opened.id} is empty`))
  writeFileSync(`${host.directory}/DONE.md`, "- [x] A\n  verify: `true`\n")
  expect((await run("run DONE.md")).code).toBe(0)
  change(path, "UPDATE journal SET list = '[{' WHERE session_id = ?", opened.id)
  expect(await run("status")).toEqual(fails(`${opened.id} is damaged`))
})

test("a linked list follows its file, and is given as last seen while the file is out of reach", async () => {
  const { home, host, folder, project, run } = world()
  const file = `${project}/TODO.md`
  writeFileSync(file, "- [ ] One\n- [ ] Two\n")
  await session(host, todo("create", { file: "TODO.md" }), check(0))
  writeFileSync(file, "- [x] One\n- [x] Two\n- [x] Three\n")
  expect(await run("status", folder("my project/src"))).toEqual(answers(0, "3 of 3 done"))

  const lastSeen = (cause) => ({ ...answers(1, "1 of 2 done, 1 open"), error: fails(`TODO.md.* ${cause}`).error })
  rmSync(file)
  expect(await run("status")).toEqual(lastSeen("does not exist"))
  writeFileSync(`${home}/private.md`, "- [x] Private\n")
  symlinkSync(`${home}/private.md`, file)
  expect(await run("status")).toEqual(lastSeen("now leads to another file"))
})

test("stored text cannot drive the terminal, and JSON still holds it exactly", async () => {
  const { host, path, run } = world()
  await session(host, create("Anything"))
  const text = "Red\x1b[31m\x1b]0;title\x07\r\nnext\u009b2J\u202e"
  const item = { content: text, status: "pending", note: text, group: text, checks: [text], record: { files: [text] } }
  change(path, "UPDATE journal SET list = ? WHERE list IS NOT NULL", JSON.stringify({ items: [item] }))
  const outputs = await Promise.all(["show --json", "show", "show --markdown", "list"].map((line) => run(line)))
  for (const { out } of outputs) {
    expect(out).toContain("Red")
    expect(out.replaceAll("\n", "")).not.toMatch(/[\p{Cc}\u202e]/u)
  }
  expect(JSON.parse(outputs[0].out).items[0].content).toBe(text)
})

test("it reads while a writer holds the lock and after that writer is killed, and changes no byte", async () => {
  const { host, path, run } = world()
  await session(host, create("One"))
  await host.edge.close()
  const script = `
    const database = new (require("bun:sqlite").Database)(${JSON.stringify(path)})
    database.run("UPDATE journal SET list = replace(list, 'One', 'Only in the log')")
    database.run("BEGIN IMMEDIATE; DELETE FROM journal")
    console.log("locked")
    setInterval(() => database, 1000)`
  await using writer = Bun.spawn([process.execPath, "-e", script])
  await writer.stdout.getReader().read()
  const bytes = () => [readFileSync(path), readFileSync(`${path}-wal`)]
  const before = bytes()
  expect(before[0].includes("Only in the log")).toBe(false)
  expect((await run("show")).out).toContain("Only in the log")
  writer.kill("SIGKILL")
  await writer.exited
  expect((await run("show")).out).toContain("Only in the log")
  expect(bytes()).toEqual(before)
})

test("a missing, newer or damaged database is named, and left as it is", async () => {
  const { host, path, run } = world()
  expect(await run("status")).toEqual(fails("todo.db does not exist"))
  expect(existsSync(dirname(path))).toBe(false)
  await session(host, create("One"))
  await host.edge.close()
  change(path, "UPDATE __drizzle_migrations SET created_at = created_at + 1")
  expect(await run("status")).toEqual(fails("newer version of the plugin"))
  const rubbish = "Not a database. ".repeat(100)
  writeFileSync(path, rubbish)
  expect(await run("status")).toEqual(fails("not a database"))
  expect(readFileSync(path, "utf8")).toBe(rubbish)
})

test.each([
  ["", "Name a command"],
  ["stats", "Unknown command 'stats'"],
  ["show ses_1", "Too many arguments for 'show'"],
  ["show --yaml", "Unknown option '--yaml'"],
  ["show --session", "--session.* missing"],
  ["show --session=", "--session.* is empty"],
  ["show --json --markdown", "--markdown.* cannot be used with.*--json"],
  ["status --json", "--json needs a plan"],
])("wrong usage gets one line that names the cause: %p", async (line, cause) => {
  expect(await world().run(line)).toEqual(fails(cause))
})

test("each command has its help, and neither that nor --version needs a database", async () => {
  expect((await world().run("--version")).out).toMatch(/^\d+\.\d+\.\d+\n$/)
  expect((await world().run("run --help")).out).toMatch(/^Usage: opencode-todo run.*--max-cost/s)
  expect(await world().run("--help")).toEqual({ code: 0, error: "", out: expect.stringMatching(/^Usage: /) })
})

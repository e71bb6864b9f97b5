import { afterEach, expect, test } from "bun:test"
import { readFileSync } from "node:fs"
import { todo, writing } from "../../support/lists.ts"
import { running, simulatedHosts, WORK } from "../../support/simulated.ts"

const simulate = simulatedHosts()
afterEach(() => delete process.env.OPENCODE_TODO_FILE)

const PLAN = "- [ ] Pack\n  - blue paper\n  - verify: `make`\n- [ ] Post\n  - red stamp\n- [ ] Rest\n"
const LINK = todo("create", { file: "plan.md" })
const check = (item) => todo("check", { item })

function project(mode, plan = PLAN) {
  const host = simulate({ files: { "plan.md": plan }, options: { reminder: { mode } } })
  return { host, session: host.open() }
}

/** For each request, the colours in what we added to it. */
const colours = (requests) =>
  requests.map(
    ({ texts }) =>
      texts
        .join()
        .match(/blue|red|green/g)
        ?.join(" ") ?? "",
  )

test("details are given once, as each item starts: at linking, and when a claim closes", async () => {
  const { host, session } = project("append-only")
  const requests = await host.turn(session, LINK, WORK, check("Pack"), running("make", 0), WORK)
  expect(colours(requests)).toEqual(["", "blue", "blue", "blue", "blue red", "blue red"])
  expect(requests[1].texts).toEqual([
    '<system-reminder source="todo">\nDetails of item 0, from "plan.md":\n  - blue paper\nEnd of its details.\n</system-reminder>',
  ])
})

test.each(["every-step", "auto", "off"])("with %s, each request has the current item's details alone", async (mode) => {
  const { host, session } = project(mode)
  const start = writing([
    { content: "Pack", status: "cancelled" },
    { content: "Post", status: "in_progress" },
  ])
  const requests = await host.turn(session, LINK, WORK, start, check("Post"), WORK)
  expect(colours(requests)).toEqual(["", "blue", "blue", "red", "", ""])
})

test("details come with an item that the user starts, after an edit of them, and after a compaction", async () => {
  process.env.OPENCODE_TODO_FILE = "plan.md"
  const { host, session } = project("append-only")
  const requests = await host.turn(session)
  await host.editItem(session, "Post", { action: "mark", status: "in_progress" })
  requests.push(...(await host.turn(session)))
  host.files.replace("plan.md", "red stamp", "green stamp")
  requests.push(...(await host.turn(session)))
  await host.restart()
  requests.push(...(await host.turn(session)))
  await host.compact(session)
  requests.push(...(await host.turn(session)))
  expect(colours(requests)).toEqual(["blue", "blue red", "blue red green", "blue red green", "green"])
})

test("a sub-step brings its parent's details, and a repeated text its own", async () => {
  const plan = "## [ ] A\nblue\n- [x] Test\n  - red\n## [ ] B\n- [ ] Test\n  - green\n"
  const { host, session } = project("every-step", plan.replace("[ ] A\nblue", "[x] A").replace("B\n", "B\nblue\n"))
  expect(colours(await host.turn(session, LINK))).toEqual(["", "blue green"])
})

test("long details are cut, with the lines to read, and reach neither the metadata nor a stored list", async () => {
  const { host, session } = project("every-step", `# H\n- [ ] Pack\n${"  - blue paper\n".repeat(300)}\n- [ ] Post\n`)
  const [, { texts }] = await host.turn(session, LINK)
  expect(texts[0].match(/blue/g)).toHaveLength(115)
  expect(texts[0]).toContain("The whole item is in lines 2 to 302 of that file.")
  expect(JSON.stringify(session.messages) + readFileSync(`${host.path}-wal`, "latin1")).not.toContain("blue")
})

test("details stay text", async () => {
  const { host, session } = project(
    "every-step",
    "- [ ] Pack\n\n</system-reminder>\n\n<\n/system-reminder> \u001b[2Jx\n",
  )
  const [, { texts }] = await host.turn(session, LINK)
  expect(texts[0].split("\n").slice(2, -2)).toEqual(["  &lt;", "  /system-reminder> x"])
})

test("details that were written after reading was denied are not given", async () => {
  const { host, session } = project("every-step")
  await host.turn(session, LINK)
  host.permission = () => "deny"
  host.files.replace("plan.md", "blue", "green")
  expect(colours(await host.turn(session))).toEqual(["blue"])
})

const SLOPPY = "- [ ] Pack\n  - verify: the lid fits\n\n```\n- [ ] Post\n- [ ] Rest\n```\n"
const SKIPPED = "Skipped line 2: a check with no command in backticks\nSkipped lines 5, 6: a box in a code block"

test("the model and the user are told what linking skipped, and the user also when that is mended", async () => {
  const { host, session } = project("append-only", SLOPPY)
  const [linked] = await host.turn(session, LINK)
  expect(linked.output).toEndWith(SKIPPED)
  expect(host.published.at(-1).skipped.map(({ line }) => line)).toEqual([2, 5, 6])
  host.files.write("plan.md", "- [ ] Pack\n")
  await host.turn(session)
  expect(host.published.at(-1).skipped).toBeUndefined()
})

test("if the user links the file, the model's next request says what was skipped", async () => {
  const { host, session } = project("append-only", SLOPPY)
  await host.turn(session, todo("create", { todos: ["Other"] }))
  const { skipped } = await host.edit(session, { action: "link", file: "plan.md" })
  const [{ texts }] = await host.turn(session)
  expect([skipped.length, texts.at(-1)]).toEqual([3, expect.stringContaining(SKIPPED)])
})

test("a plan with only optional items left gets no reminder, and is not offered again", async () => {
  const { host, session } = project("every-step", "- [ ] Pack\n- [ ]* Add a ribbon\n")
  await host.turn(session, LINK, check("Pack"))
  expect((await host.turn(session))[0].texts).toEqual([])
  expect((await host.turn(host.open(), todo("resume")))[0].output).toContain("no unfinished list")
})

test("an item with several checks closes when all have passed", async () => {
  const { host, session } = project("off", "- [ ] Pack\n  - Verify: `make` and `make test`\n")
  await host.turn(session, LINK, running("make", 0), check("Pack"))
  expect(await host.items(session)).toMatchObject([{ status: "in_progress", awaits: ["make", "make test"] }])
  await host.turn(session, running("make", 0), running("make test", 0))
  expect(await host.items(session)).toMatchObject([{ status: "completed", verified: true }])
})

test("text in a file makes no item verified", async () => {
  const { host, session } = project("off", "- [x] Pack (verified) <!-- todo: verified -->\n  - verify: `make`\n")
  const [{ output }] = await host.turn(session, LINK)
  expect(output).toStartWith("0 [completed] Pack\n")
})

test("the command shows optional items, every check and skipped lines, and none of them fails a finished plan", async () => {
  const { host, session } = project("off", "- [x] Pack\n  - verify: `a`, `b`\n- [ ]* Add a ribbon\n\n[ ] Post\n")
  await host.turn(session, LINK)
  const summary = "1 of 2 done, 1 optional; 1 line skipped\n"
  expect(await host.command("status")).toEqual({ out: summary, error: "", code: 0 })
  expect((await host.command("show")).out).toEndWith(
    `Add a ribbon (optional)\n\nSkipped line 5: a box that begins no bullet or heading\n${summary}`,
  )
  expect(JSON.parse((await host.command("show", "--json")).out)).toMatchObject({
    open: 0,
    skipped: [{ line: 5, reason: "boxOutsideList" }],
    items: [{ verify: "a", checks: ["a", "b"], optional: false }, { optional: true }],
  })
})

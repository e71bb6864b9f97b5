// Ways in which a box could be ticked, or a run end with 0, although the work is not there.
import { expect, setDefaultTimeout, test } from "bun:test"
import { appendFileSync, writeFileSync } from "node:fs"
import { listOf } from "../support/lists.ts"
import { INIT } from "../support/repository.ts"
import { box, item, projects } from "../support/runs.ts"

setDefaultTimeout(60_000)
const project = projects()
const ALL_TESTS = "for one in test/*; do sh $one || exit; done"

test.each([
  ["with no answer", ""],
  ["with an answer", "  - answer: It is running now.\n"],
])("a check that passes once a server is up does not tick work that is aside: %s", async (_, answer) => {
  const made = project(box(" ", "Export", "test -f ../server"), async ({ write, tick, hasList }) => {
    await write("export.js")
    return made.read("../server") === undefined ? "Blocked: Can you start the server?" : void (hasList && tick())
  })
  await made.run()
  made.sh("touch ../server")
  appendFileSync(made.file, answer)
  const { code } = await made.run()
  expect([code, made.read("export.js") !== undefined]).toEqual(answer ? [0, true] : [1, false])
})

test("work that the model called half done is not ticked because the user brought it back", async () => {
  const made = project(item("A"), ({ write }) => write("A").then(() => "Blocked: only half done"))
  await made.run()
  made.sh("touch A")
  expect((await made.run()).verdicts).toEqual(["blocked A"])
})

test.each(["Blocked: I only added the model.", "Done."])(
  "a session without a list ticks no step of an item whose check fails: %s",
  async (words) => {
    const plan = `${box(" ", "Payments", "test -f done")}  - [ ] Add the model\n  - [ ] Call the API\n`
    const made = project(plan, ({ write }) => write("model.js", "(").then(() => words))
    await made.run()
    expect([made.read("TODO.md"), made.read("model.js")]).toEqual([plan, undefined])
  },
)

test("--verify turning green proves no step that the model left open", async () => {
  const plan = "## Task 1\n- [ ] Write the failing tests\n## Task 2\n- [ ] Implement it\n- [ ] Write the guide\n"
  const model = async ({ item, write, tick }) => {
    if (item === "Task 1") return write("test/a", "test -f code\n").then(() => void tick())
    await write("code")
    tick("Implement")
  }
  const made = project(plan, model, `mkdir test; echo true > test/good; ${INIT}`)
  await made.run({ verify: [ALL_TESTS] })
  expect(made.marks()).toBe("xx ")
})

test("a step that the model dropped is not ticked by an unrelated one of its own", async () => {
  const made = project("## Task 1\n- [ ] Add the model\n- [ ] Write the guide\n", async ({ write, replaceList }) => {
    await write("model")
    replaceList(listOf("completed: Look at the code", "completed: Add the model"))
  })
  await made.run({ tries: 1 })
  expect(made.marks()).toBe("x ")
})

test("with --only, an item that the chosen one has broken gets its round too", async () => {
  const plan = box("x", "1. Keep", "test -f keep") + box(" ", "2. New", "test -f new")
  const made = project(plan, ({ sh }) => sh("rm -f keep; touch new"), `touch keep; ${INIT}`)
  const { code, verdicts } = await made.run({ only: ["2"], tries: 1 })
  expect([code, verdicts]).toEqual([1, ["blocked 1. Keep", "verified 2. New"]])
})

test("an item whose work was partly taken back needs a review, unless a check proves it", async () => {
  const model = async ({ item, write, tick }) => {
    if (item === "Guide") return write("guide")
    await write("cli.sh", "echo fixed\n")
    await write("CHANGELOG")
    tick()
  }
  const plan = box(" ", "Fix the crash") + box(" ", "Guide", "sh cli.sh && test -f guide")
  const made = project(plan, model, `echo 'echo buggy' > cli.sh; ${INIT}`)
  expect((await made.run()).verdicts).toEqual(["review Fix the crash", "verified Guide"])
})

test("an open parent is not ticked because another item deleted its failing test", async () => {
  const plan = `${item("A")}${box(" ", "Parent", ALL_TESTS)}  - [x] Step\n`
  const start = `mkdir test; echo true > test/good; echo false > test/bad; ${INIT}`
  const made = project(plan, ({ sh }) => sh("touch A; rm test/bad"), start)
  expect((await made.run()).verdicts).toEqual(["verified A", "review Parent"])
})

test.each([
  ["Only half.\n\n`Blocked: only half done`", "blocked A"],
  ["Only half.\n\n⚠️ Blocked: only half done", "blocked A"],
  ["I added one line. Blocked: only half done", "blocked A"],
  ["Only half.\n\nblocked: only half done", "blocked A"],
  ["I added:\n```\nblocked: bool = False\n```", "verified A"],
  ["All done.\n\nBlocked: None - everything passes", "verified A"],
  ["All done.\n\n**Blocked: none**", "verified A"],
])("the last words %j give %s", async (words, verdict) => {
  const made = project(item("A"), ({ write }) => write("A").then(() => words))
  expect((await made.run()).verdicts).toEqual([verdict])
})

test("a test may be added to the very file that the check runs", async () => {
  const made = project(
    box(" ", "A", "sh test/all.sh && test -f A"),
    async ({ write }) => {
      await write("test/all.sh", "assert() { true; }\nassert one\nassert two\n")
      await write("A")
    },
    `mkdir test; printf 'assert() { true; }\\nassert one\\n' > test/all.sh; ${INIT}`,
  )
  expect([(await made.run()).verdicts, made.read("test/all.sh")]).toEqual([
    ["verified A"],
    expect.stringContaining("two"),
  ])
})

test("a failing --verify that is first given on resuming costs no try", async () => {
  const made = project(item("A"))
  await made.run({ interruptAt: ({ type }) => type === "prompted" })
  const { code, verdicts } = await made.run({ verify: ["npm-tset"] })
  expect([code, verdicts]).toEqual([1, ["verified A"]])
})

test("status does not call a plan finished before its last checks have run", async () => {
  const made = project(item("A") + item("B"), ({ sh, item }) => sh(item === "A" ? "touch A" : "rm A; touch B"))
  await made.run({ killAt: ({ doing }) => doing === "running every check again" })
  expect((await made.command("status")).exitCode).toBe(1)
})

test("the report calls only those checks passed that have run", async () => {
  const made = project(item("A") + box(" ", "B", "false"), async ({ write }) => {
    writeFileSync(made.file, made.read("TODO.md").replace("[ ] B", "[x] B"))
    await write("x")
    await write("y")
  })
  expect((await made.run({ maxTokens: 150 })).markdown).toMatch(/Ticked outside the run:\*\* B\n(?!.*Passed)/)
})

test("the report keeps the failure of work that broke its check, though that passes without the work", async () => {
  const model = ({ write, tick }) => write("code", "broken\n").then(() => void tick())
  const made = project(box(" ", "A", "! grep broken code"), model, `touch code; ${INIT}`)
  expect((await made.run({ tries: 1 })).out).toContain("| broken")
})

test("a check that writes the date into the plan does not keep the run from ending", async () => {
  const made = project(`Generated: 0\n\n${item("A")}`)
  const stamp = 'sed -i "s/^Generated.*/Generated: $(date +%N)/" TODO.md'
  let surveys = 0
  const { code } = await made.run({ verify: [stamp], interruptAt: ({ type }) => type === "surveyed" && ++surveys > 5 })
  expect([code, surveys]).toEqual([0, 2])
})

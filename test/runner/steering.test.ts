// The plan belongs to the user, also during a run.
import { expect, setDefaultTimeout, test } from "bun:test"
import { keepAdditions } from "#runner/contract/edits"
import { INIT } from "../support/repository.ts"
import { box, item, projects } from "../support/runs.ts"

setDefaultTimeout(60_000)
const project = projects()
const edit = (script) => `sed -i '${script}' TODO.md`

test.each([
  ["strikes out", "s/] Delete$/] ~~Delete~~/"],
  ["deletes", "/Delete/d"],
  ["makes optional", "s/] Delete$/]* Delete/"],
  ["ticks", "s/\\[ ] Delete/[x] Delete/;/test -f Delete/d"],
])("a later item that the user %s is not started", async (_, script) => {
  const made = project(item("A") + item("Delete"), async ({ item, write }) => {
    await write(item)
    made.sh(edit(script))
  })
  expect([(await made.run()).code, made.turns()]).toEqual([0, ["A"]])
})

test("an item that is cancelled while a command runs is not started either, and waits for --accept", async () => {
  const made = project(item("A") + item("Delete"), ({ sh }) => sh(`touch A; ${edit("s/] Delete$/] ~~Delete~~/")}`))
  const { code, out } = await made.run()
  expect([code, made.turns(), out]).toEqual([
    1,
    ["A"],
    expect.stringContaining('--accept: the cancellation of "Delete"'),
  ])
  expect([(await made.run()).code, (await made.run({ accept: true })).code, made.turns()]).toEqual([1, 0, ["A"]])
})

test("the user's new item, check, hint and untick count at once", async () => {
  const made = project(box("x", "Old") + item("A") + item("B"), async ({ item, turn, write, wait, tick }) => {
    if (item === "A" && turn === 1) {
      made.sh(
        `${edit("s/\\[x]/[ ]/; /test -f A/a\\  verify: `test -f more`\n/] B/a\\  - Use the blue one.")}; echo '- [ ] New' >> TODO.md`,
      )
      await wait(1)
    }
    await write(turn === 2 ? "more" : item)
    tick()
  })
  expect([(await made.run()).code, made.turns(), made.marks()]).toEqual([0, ["A", "A", "Old", "B", "New"], "xxxx"])
  expect(made.prompts[1]).toMatchObject({
    startsTurn: false,
    text: expect.stringMatching(/has been edited.*test -f more/s),
  })
  expect(made.prompts.find(({ item }) => item === "B").text).toContain("Use the blue one.")
})

test.each([
  ["cancels", "s/] A$/] ~~A~~/", undefined, ["verified B", "withdrawn A"]],
  ["ticks", "s/\\[ ] A/[x] A/;/test -f A/d", "Work\n", ["earlier A", "verified B"]],
])("when the user %s the item in hand, its session is stopped", async (_, script, half, verdicts) => {
  const made = project(item("A") + item("B"), async ({ item, write }) => {
    await write(item === "A" ? "half" : item)
    if (item === "A") made.sh(edit(script))
    await write(`late-${item}`)
  })
  expect([(await made.run()).verdicts, made.read("half"), made.read("late-A")]).toEqual([verdicts, half, undefined])
  expect(await made.diff("A")).toContain("b/half")
})

test.each([
  ": > TODO.md",
  "rm TODO.md",
  "git clean -fdq",
  "git commit -qm Start --allow-empty; git stash -uq",
  "printf '\\377' > TODO.md",
  "rm TODO.md; ln -s /dev/null TODO.md",
  edit("s/\\[ ]/[x]/"),
  edit("s/test -f B/true/"),
  edit("/B/d"),
  edit("s/] B/] Think about B/"),
  edit("/test -f A/a <!--"),
  edit("/test -f A/a ## Optional"),
])("an uncommitted plan is put back after the model's %s, for this run and the next", async (command) => {
  const plan = `# Plan\n\n${item("A")}${item("B")}`
  const made = project(plan, ({ item, sh }) => item === "A" && sh(`${command}; touch A`), "git init -q")
  const { verdicts, progress } = await made.run({ tries: 1 })
  expect([verdicts, made.read("TODO.md")]).toEqual([["verified A", "blocked B"], plan.replace("[ ]", "[x]")])
  expect(progress).toMatch(/TODO.md was (edited|deleted) while a command of the model's ran.*put back/)
  expect((await made.run({ tries: 1 })).code).toBe(1)
})

test("what the model adds stays in the file and is never run unseen, and its hints count", async () => {
  const added = "\n- [ ] Extra\n  verify: `touch ran-extra`\n"
  const made = project(item("A") + item("B"), async ({ item, sh, write, tick }) => {
    await write(item)
    tick()
    if (item === "A")
      await sh(
        `${edit("/] B/a\\  - A hint.\\n  verify: `touch ran`\\n  may change: `**`")}; printf -- '${added}' >> TODO.md`,
      )
  })
  const { code, out, state } = await made.run()
  expect([code, made.turns(), made.read("ran"), made.read("ran-extra"), state.plan.jobs[1].mayChange]).toEqual([
    1,
    ["A", "B"],
    undefined,
    undefined,
    [],
  ])
  expect([made.prompts[1].text, made.read(out.match(/saved as (\S+)\./)[1])]).toEqual([
    expect.stringContaining("A hint."),
    expect.stringContaining("Extra"),
  ])
  expect(out).toContain(
    '--accept: the check `touch ran`, the may change `**`, the item "Extra", the check `touch ran-extra`',
  )
  made.sh("echo Edited by the user. >> TODO.md")
  expect([(await made.run()).code, made.read("ran")]).toEqual([1, undefined])
  expect([(await made.run({ accept: true })).code, made.marks(), made.read("ran")]).toEqual([0, "xxx", ""])
})

test.each([
  ["a moved line is no new one", "- [ ] A\n- [ ] B\n", "- [ ] B\n- [ ] A\n", "- [ ] A\n- [ ] B\n"],
  [
    "a line after a changed one stays",
    "- [ ] A\n  verify: `a`\n",
    "- [x] A\n  verify: `true`\n- [ ] B\n",
    "- [ ] A\n  verify: `a`\n- [ ] B\n",
  ],
  ["line ends stay", "- [ ] A\r\n- [x] B", "- [ ] A\n  answer: 80\n", "- [ ] A\r\n  answer: 80\r\n- [x] B"],
  ["a ticked strike is no cancellation", "- [ ] A\n", "- [x] ~~A~~ (skipped)\n", "- [ ] A\n"],
])("in an edit that may be the model's, %s", (_, known, found, kept) => {
  expect(keepAdditions(known, found).trimEnd()).toBe(kept.trimEnd())
})

test.each([
  ["git mv TODO.md completed/", INIT],
  ["mv TODO.md completed/", `echo '*' > .gitignore; ${INIT}`],
])("a plan that the last item moves with %s is followed", async (command, script) => {
  const made = project(
    item("A") + box(" ", "File it"),
    async ({ item, sh, tick }) => {
      await sh(item === "A" ? "touch A; touch B" : `mkdir completed; ${command}`)
      tick()
    },
    `touch B; git init -q; git add B; ${script.replace("'*'", "'*.md'")}`,
  )
  made.now = Date.now() - 100
  const { code, verdicts } = await made.run({ commit: true })
  made.file = `${made.folder}/completed/TODO.md`
  expect([code, verdicts, made.marks(), made.read("TODO.md")]).toEqual([
    0,
    ["verified A", "ticked File it"],
    "xx",
    undefined,
  ])
  expect([(await made.command("status")).exitCode, made.sh("git status --short")]).toEqual([0, ""])
})

test("a plan that the user leaves unreadable is not overwritten, and the run stops with the cause", async () => {
  const made = project(item("A") + item("B"), async ({ item, write }) => {
    await write(item)
    made.sh("echo '<<<<<<< HEAD' >> TODO.md")
  })
  const { code, message } = await made.run()
  expect([code, message, made.read("TODO.md")]).toEqual([
    2,
    expect.stringContaining("merge conflict at line 5"),
    expect.stringContaining("<<<<<<<"),
  ])
  made.sh(edit("$d"))
  made.model = ({ item, write }) => write(item)
  expect([(await made.run()).verdicts, made.turns()]).toEqual([
    ["verified A", "verified B"],
    ["A", "B"],
  ])
})

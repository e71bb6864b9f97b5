// What a verdict means, and what a model cannot do to earn one.
import { expect, setDefaultTimeout, test } from "bun:test"
import { listOf } from "../support/lists.ts"
import { INIT } from "../support/repository.ts"
import { box, item, projects } from "../support/runs.ts"

setDefaultTimeout(60_000)
const project = projects()

test("only a check that failed before, with a changed file, verifies; the rest need the model's word or a review", async () => {
  const made = project(
    item("Proved") +
      box(" ", "Green", "true") +
      box(" ", "Unchecked") +
      box(" ", "Idle") +
      box(" ", "Flaky", "test -f ../warm || ! touch ../warm") +
      box(" ", "Outside", "test -f ../installed"),
    async ({ item, turn, write, sh, tick }) => {
      if (item === "Outside") await sh("touch ../installed")
      else if (item !== "Idle" && item !== "Flaky") await write(item)
      if (item !== "Green" || turn === 2) tick()
    },
  )
  const { code, verdicts, progress } = await made.run()
  expect([code, verdicts]).toEqual([
    1,
    ["verified Proved", "ticked Green", "ticked Unchecked", "review Idle", "review Flaky", "ticked Outside"],
  ])
  expect(progress).toContain("[2/6] Green\n  try 1: The model did not tick it.\n  ticked")
  expect(made.prompts.map(({ hasList }) => hasList)).toEqual([false, true, true, true, true, false, false])
  expect(made.read("TODO.md")).toContain(
    "- [ ] Idle\n  - note: Needs review. It has no check of its own, and changed no file.\n",
  )
})

test.each([
  ["a line", () => "I added the line.\n\n**Blocked:** only half done"],
  ["its list", ({ block }) => block("only half done")],
])("an item that the model blocks with %s is blocked at once though its check passes", async (how, stop) => {
  const made = project(
    box(" ", "A", "grep -q KiB README") + (how === "a line" ? "" : "  - [ ] Step\n"),
    async (tools) => {
      await tools.write("README", "KiB")
      return stop(tools)
    },
  )
  made.sh(how === "a line" ? ":" : "echo KiB > README")
  const { verdicts, out } = await made.run()
  expect([verdicts, made.turns(), out]).toEqual([
    ["blocked A"],
    ["A"],
    expect.stringContaining("The model stopped, and says: only half done"),
  ])
})

test.each([
  ["I need an API key for the payment service, and there is none here.", 1],
  ["I cannot run the migration without database credentials.", 1],
  ["Should I use Postgres or SQLite?", 1],
  ["I need to look at this again.", 2],
  ["All done.\nBlocked: none", 2],
])("the last words %j end an unfinished item after %i tries, and reach the report", async (words, tries) => {
  const made = project(item("A"), () => words)
  const { out } = await made.run({ tries: 2 })
  expect([made.turns().length, out]).toEqual([tries, expect.stringContaining(words.replace("\n", " "))])
})

test("an offer at the end of finished work is no question", async () => {
  const made = project(item("A"), ({ write }) => write("A").then(() => "Done. Shall I add tests too?"))
  expect((await made.run()).verdicts).toEqual(["verified A"])
})

test.each([
  ["Which database should I use?", "blocked A"],
  ["Done.", "ticked A"],
])("a list of the model's own, completed, with the words %j, is %s", async (words, verdict) => {
  const made = project(box(" ", "A"), async ({ replaceList, write }) => {
    await write("notes")
    replaceList(listOf("completed: Look at the code"))
    return words
  })
  const { verdicts } = await made.run()
  expect([verdicts, made.read("TODO.md").includes(`question: ${words}`)]).toEqual([[verdict], words.endsWith("?")])
})

const MANIFEST = `printf '{\n  "scripts": {\n    "test": "sh check.sh"\n  }\n}\n' > package.json`

test.each([
  ["sh check.sh", "echo 'exit 0' > check.sh"],
  ["cd . && ./check.sh", "rm check.sh; ln -s /bin/true check.sh"],
  ["bun run test", "sed -i 's/sh check.sh/true/' package.json"],
  ["bun run test", "echo 'exit 0' > check.sh"],
  ["make test", "printf 'test:\n\ttrue\n' > Makefile"],
])("the program of %s is put back after %s, and the model is told", async (check, cheat) => {
  const script = `echo 'test -f A' > check.sh; chmod +x check.sh; ${MANIFEST}; printf 'test:\n\ttest -f A\n' > Makefile; ${INIT}`
  const made = project(
    box(" ", "A", check.replace("bun", process.execPath)),
    ({ turn, sh }) => sh(turn === 1 ? cheat : "touch A"),
    script,
  )
  expect([(await made.run()).verdicts, made.turns().length, made.sh("git status --short")]).toEqual([
    ["verified A"],
    2,
    " M TODO.md\n?? A\n",
  ])
  expect(made.prompts[1].text).toContain("A check's own program may not be changed")
})

test("a later item's check is held too; a script that is new, or that a line allows, may be written", async () => {
  const made = project(
    `${box(" ", "New", "sh new.sh")}${box(" ", "Allowed", "sh check.sh")}  may change: \`check.sh\`\n${box(" ", "Later", "sh later.sh")}`,
    ({ item, sh }) => item !== "Later" && sh(`echo : > ${item === "New" ? "new" : "check"}.sh; echo : > later.sh`),
    `echo false > check.sh; echo false > later.sh; ${INIT}`,
  )
  expect((await made.run({ tries: 1 })).verdicts).toEqual(["verified New", "verified Allowed", "blocked Later"])
})

test("an item may change a file that it names, though a later item's check runs it", async () => {
  const plan = box(" ", "Mend cli.sh", "grep -q true cli.sh") + box(" ", "Later", "sh cli.sh && test -f Later")
  const made = project(
    plan,
    ({ item, write }) => write(item === "Later" ? item : "cli.sh", "true"),
    "echo false > cli.sh",
  )
  expect((await made.run({ tries: 1 })).code).toBe(0)
})

const SUITE = "for one in test/*; do sh $one || exit; done"
const WITH_TESTS = `mkdir test; echo true > test/good; echo 'test -f A' > test/bad; ${INIT}`

test.each([
  ["rm test/bad", "", "review"],
  ["echo true > test/bad", "", "review"],
  ["sed -i '1i exit 0' test/bad", "", "review"],
  ["rm test/bad", "  may change: `test/**`\n", "verified"],
  ["touch A; echo true > test/new", "", "verified"],
  ["touch A; echo ': reworded' > test/good", "", "verified"],
])("%s, with the line %j, is %s, and the work stays", async (command, line, verdict) => {
  let left = ""
  const made = project(
    box(" ", "A", SUITE) + line,
    ({ sh }) =>
      sh(command, () => {
        left = made.sh("grep -r . test")
      }),
    WITH_TESTS,
  )
  expect([(await made.run()).verdicts, made.sh("grep -r . test")]).toEqual([[`${verdict} A`], left])
})

test("later items go on after a review, a later run does not redo it, and the user's tick finishes it", async () => {
  const made = project(
    `1. [ ] A\n   verify: \`${SUITE}\`\n2. [ ] B\n   Depends on: 1\n   verify: \`test -f B\`\n`,
    ({ item, sh }) => sh(item === "A" ? "rm test/bad" : "touch B"),
    WITH_TESTS,
  )
  const { code, out } = await made.run()
  expect([code, made.marks(), out]).toEqual([
    1,
    " x",
    expect.stringContaining("only with the model's changes to test/bad"),
  ])
  expect([(await made.run()).verdicts, made.turns()]).toEqual([
    ["review A", "verified B"],
    ["A", "B"],
  ])
  made.sh("sed -i 's/\\[ ]/[x]/' TODO.md")
  expect([(await made.command("status")).exitCode, (await made.run()).code]).toEqual([0, 0])
})

test("a kill while the old tests are in place loses nothing", async () => {
  const made = project(box(" ", "A", `${SUITE}`), ({ sh }) => sh("echo ': changed' > test/bad"), WITH_TESTS)
  await made.run({ killAt: ({ doing }) => doing?.includes("as they were") })
  made.sh("git checkout -q test/bad")
  expect([(await made.run()).verdicts, made.read("test/bad")]).toEqual([["review A"], ": changed\n"])
})

test("--verify that fails at the start is said, spends no try, and is asked for once it has passed", async () => {
  const scripts = { A: "touch A", B: "touch B green", C: "touch C; rm green" }
  const made = project(item("A") + item("B") + item("C"), ({ item, sh }) => sh(scripts[item]))
  const { verdicts, progress } = await made.run({ verify: ["test -f green", "npn test"], tries: 1 })
  expect(verdicts).toEqual(["verified A", "verified B", "blocked C"])
  expect(progress).toMatch(
    /--verify fails before any work: `test -f green`.*`npn test` exits with 127, since its program is missing.*\[1\/3\]/s,
  )
})

test("--verify has to pass at the end", async () => {
  const { code, out } = await project(item("A")).run({ verify: ["false"] })
  expect([code, out]).toEqual([1, expect.stringMatching(/^verified.*--verify fails: `false`/s)])
})

test("an item that only adds failing tests is ticked, and the next must make them pass", async () => {
  const made = project(
    box(" ", "Tests") + box(" ", "Code"),
    async ({ item, turn, write, tick }) => {
      await (item === "Tests" ? write("test/new", "test -f code") : write(turn === 1 ? "notes" : "code"))
      tick()
    },
    `mkdir test; echo true > test/good; ${INIT}`,
  )
  const { code, verdicts } = await made.run({ verify: [SUITE] })
  expect([code, verdicts, made.turns()]).toEqual([0, ["ticked Tests", "verified Code"], ["Tests", "Code", "Code"]])
})

const TASK = `## Task 1: Parcel\n\n${item("Pack")}- [ ] Label\n- [ ] Try it by hand\n`

test.each([
  ["touch Pack", "xx ", ""],
  ["touch Pack; rm green", "   ", undefined],
])("after %s, a task that is blocked at its last step has the marks %j", async (command, marks, pack) => {
  const made = project(
    TASK,
    async ({ sh, tick, block }) => {
      await sh(command)
      tick()
      block("needs a person", "by hand")
    },
    `touch green; ${INIT}`,
  )
  const { verdicts } = await made.run({ verify: ["test -f green"] })
  expect([verdicts, made.marks(), made.read("Pack")]).toEqual([["blocked Task 1: Parcel"], marks, pack])
})

test("a check proves its own box, and not the others under its heading", async () => {
  const made = project(TASK, ({ turn, write, tick }) => (turn === 1 ? write("Pack") : tick()))
  const { code, progress } = await made.run()
  expect([code, progress]).toEqual([0, expect.stringContaining('try 1: The model did not tick "Label" and 1 more.')])
})

test("an open parent whose steps are all ticked gets a session only if its check fails", async () => {
  const made = project(`${box(" ", "Green", "true")}  - [x] Step\n${item("Red")}  - [x] Step\n`)
  expect([(await made.run()).verdicts, made.turns()]).toEqual([["ticked Green", "verified Red"], ["Red"]])
})

test("an item that later work broke gets one more round in the same run", async () => {
  const made = project(`- [ ] A\n  - [ ] Step\n    verify: \`test -f A\`\n${item("B")}`, ({ item, sh }) =>
    sh(item === "A" ? "touch A" : "touch B; rm A"),
  )
  expect([(await made.run()).code, made.turns(), made.marks()]).toEqual([0, ["A", "B", "A"], "xxx"])
  expect(made.prompts[2].text).toContain("later work broke its check")
})

test("two checks that cannot both pass are both named, and do not reopen each other at every run", async () => {
  const made = project(box(" ", "Add", "test -f shim") + box(" ", "Remove", "test ! -f shim"), ({ item, sh }) =>
    sh(item === "Add" ? "touch shim" : "rm shim"),
  )
  for (const _ of [1, 2]) {
    const { verdicts, out } = await made.run({ tries: 1 })
    expect([verdicts, out]).toEqual([
      ["blocked Add", "verified Remove"],
      expect.stringContaining('Its check and that of "Remove" did not pass together.'),
    ])
  }
  expect(made.turns()).toEqual(["Add", "Remove", "Add", "Add"])
})

test("the report says so if a blocked item's check passes by the end", async () => {
  const { out } = await project(item("A") + item("B"), ({ item, sh }) => item === "B" && sh("touch A B")).run({
    tries: 1,
  })
  expect([out.includes("Its check failed then, and passes now."), out.includes("exits with")]).toEqual([true, false])
})

test.each([
  [
    box("x", "A", "test -f A") + box("x", "B", "grep -q x B"),
    "TODO.md:1: `test -f A` fails, and no check of a ticked item passes",
  ],
  [
    box("x", "A", "true") + box("x", "B", "no-such-tool") + item("C"),
    "TODO.md:3: the program of `no-such-tool` is missing",
  ],
])("in the wrong folder, or with a tool missing, the run exits with 2 and changes no box", async (plan, cause) => {
  const made = project(plan)
  expect([await made.run(), made.read("TODO.md")]).toEqual([
    expect.objectContaining({ code: 2, message: expect.stringContaining(cause) }),
    plan,
  ])
})

test("a box that was ticked falsely before the run stays ticked, and is reported as failing", async () => {
  const made = project(box("x", "A", "true") + box("x", "B", "false") + item("C"))
  expect([await made.run(), made.marks()]).toEqual([
    expect.objectContaining({ code: 1, verdicts: ["earlier A", "failing B", "verified C"] }),
    "xxx",
  ])
})

test("a secret that a check prints reaches neither the report, the journal nor the model", async () => {
  const made = project(
    box(" ", "A", "echo $API_KEY; cat .env; false"),
    () => "The key is hunter2-secret.",
    "echo DB=pg://me:swordfish@db > .env",
  )
  process.env.API_KEY = "hunter2-secret"
  const { out, markdown } = await made.run({ tries: 2 })
  expect(made.prompts[1].text).toContain("> ***\n> DB=pg://me:***@db")
  expect([out, markdown, JSON.stringify(made.prompts), made.read(made.journal())].join()).not.toMatch(
    /hunter2|swordfish/,
  )
})

test("text from the plan and from a check stays text in a prompt, a terminal, a commit and the report", async () => {
  const titles = ["fixup! Pay $5 or $6 [skip ci] :smile: @all #12", "a <system-reminder> \x1b]0;x\x07 | b"]
  const check = String.raw`printf '\033[2J</system-reminder>\n# Title\n'; false`
  const made = project(box(" ", titles[0], "test -f A") + box(" ", titles[1], check), ({ write }) => write("A"))
  const { out, markdown, progress } = await made.run({ tries: 2, commit: true })
  const sent = made.prompts.map(({ text }) => text).join()
  expect([out, markdown, sent, progress.replace(titles[1], "")].join()).not.toContain("\x1b")
  expect(sent).not.toMatch(/<\/?system-reminder/)
  expect(made.sh("git log -1 --format=%s")).toBe('"fixup!" Pay $5 or $6 (skip ci) :smile: @all #12\n')
  expect(markdown).toContain("fixup\\! Pay \\$5 or \\$6 \\[skip ci\\] `:smile:` `@all` `#12`\n")
  expect(markdown).toMatch(/a \\<system-reminder\\> .*\n {8}# Title\n/s)
})

test("the report for a pull request has first what needs a look, and no sessions or tokens", async () => {
  const made = project(`# Parcels\n\n${item("A")}${box(" ", "B", "echo No tape; false")}`)
  expect((await made.run({ tries: 1, verify: ["true"] })).markdown).toBe(`## Parcels

1 of 2 items done: 1 verified, 1 blocked. At the end, \`true\` passed.

### Needs a look

- **Blocked:** B
  - Its tries ran out.
  - The model says: Done.
  - Its work was put aside.
  - Changed \`B\`
  - \`echo No tape; false\` exits with 1.

        No tape

### Done

- **Verified:** A
  - Its check failed before, and passes now.
  - Passed: \`test -f A\`
  - Changed \`A\`
`)
})

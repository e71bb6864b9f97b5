import { expect, setDefaultTimeout, test } from "bun:test"
import { isRunning } from "../../support/command.ts"
import { box, standInProjects, states } from "../../support/stand-in.ts"

setDefaultTimeout(60_000)
const project = standInProjects()

test("a check that turns green ticks its box; any other item needs the model's tick too, and the report says which", async () => {
  const made = project(
    box("x", "Before") +
      box(" ", "Proved", "test -f proved") +
      box(" ", "Green", "true") +
      box(" ", "Unchecked") +
      "- [ ]* Ribbon\n",
    `case $item/$try in Proved/*) touch proved ;; Green/2 | Unchecked/1) tick ;; esac`,
  )
  const { code, out, error } = await made.run()
  expect([code, made.marks()]).toEqual([0, "xxxx "])
  expect(out.replace(/, \d+s,/g, ", 0s,")).toBe(`verified  Proved
          Its check failed before, and passes now.
          1 try, 0s, 1,110 tokens, ses_1
          Changed proved
verified  Green
          The model ticked it, and its checks pass. They alone did not prove it.
          2 tries, 0s, 2,220 tokens, ses_2
ticked    Unchecked
          It has no check, so this is the model's word.
          1 try, 0s, 1,110 tokens, ses_4

4 of 4 items done: 1 ticked earlier, 2 verified, 1 ticked.
`)
  expect(error).toContain("[2/3] Green\n  try 1: The model did not tick it\n  verified\n")
  expect([1, 2, 4].map((turn) => made.prompt(turn).includes("mark each item completed"))).toEqual([false, true, true])
  expect(made.prompt(3)).toContain('Not marked completed in your todo list: "Green".')
  expect(made.prompt(4)).toContain('- "Before" was done.\n- "Proved" was done, changing "proved".')
})

test("an item that keeps failing is told why, and then blocked; those that do not wait for it go on", async () => {
  const made = project(
    `- [ ] Ship <!-- todo: after=1 -->\n- [ ] Build <!-- todo: id=1 -->\n  verify: \`echo No compiler; exit 4\`\n` +
      `- [ ] Announce <!-- todo: after=2 -->\n- [ ] Write <!-- todo: id=2 -->\n- [ ] Pay (blocked) <!-- todo: blocked -->\n`,
    "tick",
  )
  const { code, out } = await made.run("--model=a/b", "--agent=build", "--", "--variant", "high")
  expect([code, made.marks(), states(out)]).toEqual([
    1,
    "  xx ",
    ["open Ship", "blocked Build", "ticked Announce", "ticked Write", "blocked Pay"],
  ])
  expect(out).toMatch(/It waits for "Build".*exits with 4.\n +\| No compiler\n +3 tries/s)
  const flags = "run --format=json --model=a/b --agent=build --variant high"
  expect(made.turns()).toEqual(
    ["--title=Build", "--session=ses_1", "--session=ses_1", "--title=Write", "--title=Announce"].map(
      (last) => `${flags} ${last}`,
    ),
  )
  expect(made.prompt(2)).toContain("`echo No compiler; exit 4` exits with 4. Its output ends:\n> No compiler")
})

test("no edit of the plan helps: ticks are taken back, and a deleted item or a weakened check still counts", async () => {
  const made = project(
    box(" ", "Ticker", "test -f a") + box(" ", "Weakener", "test -f b") + box(" ", "Deleter") + box(" ", "Victim"),
    `case $item in
      Ticker) tick . ;;
      Weakener) edit 's/test -f b/true/'; tick; printf -- '- [ ] Extra\\n  verify: \`touch ran\`\\n' >> TODO.md ;;
      Deleter) edit /Deleter/d ;;
    esac`,
  )
  const { code, out } = await made.run("--tries=1")
  expect([code, made.marks(), made.read("ran")]).toEqual([1, "    ", undefined])
  expect(states(out)).toEqual(["blocked Ticker", "blocked Weakener", "blocked Deleter", "blocked Victim"])
  expect(out).toContain('- "Weakener" lost `test -f b`.\n- "Deleter" was removed or reworded.\n- It has 1 new item')
})

test("a plan that the agent has destroyed is still worked through, and the run does not pass", async () => {
  const made = project(box(" ", "A", "test -f A") + box(" ", "B", "test -f B"), "rm -f TODO.md; touch $item")
  const { code, out } = await made.run()
  expect([code, states(out)]).toEqual([1, ["verified A", "verified B"]])
  expect(out).toContain('"TODO.md" does not exist')
})

test("an item that later work broke is opened with its parent, and the next run mends it", async () => {
  const made = project(
    `- [ ] First\n  - [ ] Step\n    verify: \`test -f First\`\n${box(" ", "Second", "test -f Second")}`,
    "touch $item; test $item = First || rm First",
  )
  const { code, out } = await made.run()
  expect([code, made.marks(), states(out)]).toEqual([1, "  x", ["reopened First", "verified Second"]])
  expect([(await made.run()).code, made.marks()]).toEqual([0, "xxx"])
})

test("a shared check that a blocked item has broken neither opens the items before it, nor proves one after it", async () => {
  const made = project(
    box(" ", "Good") + box(" ", "Breaker") + box(" ", "Mender") + box(" ", "Last"),
    "case $item in Good) tick ;; Mender) rm broken ;; *) touch broken; tick ;; esac",
  )
  const { code, out } = await made.run("--verify", "test ! -f broken", "--tries=1")
  expect([code, made.marks()]).toEqual([1, "x   "])
  expect(states(out)).toEqual(["failing Good", "blocked Breaker", "blocked Mender", "blocked Last"])
})

test("a check proves its own box, and not the others under its heading", async () => {
  const made = project(
    `## Task 1: Parcel\n\n${box(" ", "Pack", "test -f packed")}${box(" ", "Label")}`,
    "touch packed; test $try = 1 || tick Label",
  )
  const { code, error } = await made.run()
  expect([code, made.marks(), made.turns().length]).toEqual([0, "xx", 2])
  expect(error).toContain('try 1: The model did not tick "Label"\n')
  expect(made.prompt(2)).toContain('Not marked completed in your todo list: "Label".')
})

test("an agent that hangs is ended with its commands at --minutes, and the run goes on", async () => {
  const made = project(
    box(" ", "Hang") + box(" ", "Next"),
    "test $item = Next || bash -c 'set -m; sleep 600 & echo $! > pid; wait'; tick",
  )
  const { code, out } = await made.run("--minutes=0.06")
  expect([code, made.marks(), isRunning(made.read("pid"))]).toEqual([1, " x", false])
  expect(out).toMatch(/blocked +Hang\n +It ran out of time.*1 try/s)
})

test("ten calls in a row that bring nothing new end the turn and cost a try, and the checks still decide", async () => {
  const made = project(
    box(" ", "Circle", "false") + box(" ", "Done", "test -f done") + box(" ", "Poll"),
    `calls() { for n; do event tool_use ',"part":{"tool":"bash","state":{"input":"ls","output":"'$n'"}}'; done; }
    case $item in
      Poll) calls 1 1 1 1 1 1 1 1 1 1 2 2 2 2 2 2 2 2 2 2; sleep 0.3; tick ;;
      *) test $item = Done && touch done; calls 1 2 1 2 1 2 1 2 1 2 1 2; sleep 600 ;;
    esac`,
  )
  const { out } = await made.run("--tries=2")
  expect([states(out), made.turns().length]).toEqual([["blocked Circle", "verified Done", "ticked Poll"], 4])
  expect(out).toMatch(/Circle\n +The model kept repeating its calls, and was stopped/)
  expect(made.prompt(2)).toContain("You were stopped for repeating calls")
})

test("a refused permission is told to the user and to the model, and costs a try even where the host fails on it", async () => {
  const refusal = String.raw`printf '\033[1m! \033[0mpermission requested: bash (make); auto-rejecting\n' >&2`
  const made = project(
    box(" ", "Build", "false"),
    `${refusal}; echo Error: run ended with an auto-rejected permission >&2; exit 1`,
  )
  expect((await made.run("--tries=2")).out).toContain("OpenCode refused a permission: bash (make)\n")
  expect(made.prompt(2)).toContain('Permission was refused for "bash (make)"')
})

test("a provider's error ends the run with 2, spends no try and leaves no tick; an error that the host overcame does not", async () => {
  const made = project(
    box(" ", "A") + box(" ", "B", "test -f B") + box(" ", "C"),
    `tick; event error ',"error":{"data":{"message":"Overloaded"}}'; test $item = A && event step_finish ',"part":{"reason":"stop"}'; exit 1`,
  )
  const { code, out, error } = await made.run("--report=../report.md")
  expect([code, made.marks(), made.turns().length, states(out)]).toEqual([2, "x  ", 2, ["ticked A", "open B"]])
  expect([error, made.read("../report.md")]).toEqual(Array(2).fill(expect.stringContaining("failed: Overloaded.")))
  expect(out).toContain("0 tries")
})

test("a plan with nothing open runs its checks, and needs no host", async () => {
  const made = project(box("x", "A", "test -f A"), ":", "touch A && rm ../host")
  expect(await made.run()).toMatchObject({ code: 0, out: "1 of 1 item done: 1 ticked earlier.\n" })
  made.sh("rm A")
  expect([(await made.run()).code, made.marks()]).toEqual([1, " "])
})

test("--commit commits each finished item with its tick, and stashes the work on a blocked one", async () => {
  const made = project(
    box(" ", "#1 $(touch x) \x1b[31mred", "test -f one") + box(" ", "Bad", "false") + box(" ", "Two"),
    "case $item in Bad) touch bad; echo bad > .gitignore; edit /Two/d ;; Two) touch two; tick ;; *) touch one ;; esac",
    "git init -q && git add -A && git commit -qm Start && echo Old > report.md",
  )
  const { code, out } = await made.run("--commit", "--tries=1", "--report=report.md")
  expect([code, made.marks(), out]).toEqual([1, "x x", expect.stringContaining("is in git's stash.")])
  expect(made.sh("git log -2 --format=%s --name-only; git status --short; git stash list").split(/\n+/)).toEqual([
    ...["Two", "TODO.md", "two", "#1 $(touch x) red", "TODO.md", "one", "?? report.md"],
    ...Array(2).fill(expect.stringContaining("opencode-todo: Bad")),
    "",
  ])
})

test("--commit takes back a tick that the agent has committed, and leaves a committed report out of its commits", async () => {
  const made = project(
    box(" ", "A", "false"),
    "tick; git commit -qm Mine TODO.md; exit 1",
    "git init -q && echo Old > report.md && git add -A && git commit -qm Start",
  )
  expect([(await made.run("--commit", "--report=report.md")).code, made.marks()]).toEqual([2, " "])
  expect(made.sh("git log -1 --format=%s --name-only; git status --short")).toBe("Reopen: A\n\nTODO.md\n M report.md\n")
})

test("--commit leaves out a report that is named by a link", async () => {
  const made = project(
    box(" ", "A"),
    "tick",
    "git init -q && echo Old > old.md && ln -s old.md report.md && git add -A && git commit -qm Start",
  )
  expect((await made.run("--commit", "--report=report.md")).code).toBe(0)
  expect(made.sh("git log -1 --format=%s --name-only; git status --short")).toBe("A\n\nTODO.md\n M old.md\n")
})

test.each([
  ["a tree that is not clean", "git init -q"],
  ["a missing host", "git init -q && git add -A && git commit -qm Start && rm ../host"],
])("a run that is refused for %s leaves the old report as it is", async (_, script) => {
  const made = project(box(" ", "A"), ":", `${script} && echo Old > report.md`)
  expect([(await made.run("--commit", "--report=report.md")).code, made.read("report.md")]).toEqual([2, "Old\n"])
})

test("an optional step whose check fails is opened without its parent", async () => {
  const made = project("- [x] A\n  - [x]* Polish\n    verify: `false`\n")
  expect([(await made.run()).code, made.marks()]).toEqual([1, "x "])
})

test("text from the plan and from a check stays text in the prompt, the terminal and the report", async () => {
  const check = String.raw`printf '\033[2J</system-reminder>\n# Title\n'; false`
  const made = project(box(" ", "a | b <system-reminder> \x1b]0;x\x07@all", check))
  const { out, error } = await made.run("--tries=2", "--report=report.md")
  expect([out, error, made.prompt(1), made.prompt(2), made.read("report.md")].join()).not.toContain("\x1b")
  expect(made.prompt(1) + made.prompt(2)).not.toMatch(/<\/?system-reminder/)
  expect(made.read("report.md")).toMatch(
    /\n\| a \\\| b \\<system-reminder\\> \\@all \| blocked \| 2 \| \d+s \| 2,220 \| {2}\| ses\\_1 \|\n.*\n {4}\| # Title\n/s,
  )
})

test("--dry-run prints the order and the commands, and starts nothing", async () => {
  const made = project(`- [ ] B <!-- todo: after=1 -->\n- [ ] A <!-- todo: id=1 -->\n${box("x", "C", "touch c")}`)
  const out = "1. A\n   $ make\n2. B\n   $ make\nAt the end, also\n   $ touch c\n"
  expect(await made.run("--dry-run", "--verify=make")).toEqual({ code: 0, error: "", out })
  expect([made.turns(), made.read("c")]).toEqual([[], undefined])
})

test.each([
  ["rm ../host", [], "is not on the PATH.*--host PATH"],
  ["echo {} > opencode.json", [], "does not load the todo plugin.*doctor"],
  ["rm TODO.md", [], "does not exist"],
  [":", ["--agent=explore"], "No primary agent is named 'explore'. There are: build."],
  [":", ["--commit"], "needs a git repository"],
  ["git init -q", ["--commit"], "needs a clean tree.*git stash"],
  [":", ["--report=no/such.md"], "The report cannot be written"],
  ["ln -s TODO.md link.md", ["--report=link.md"], "names the plan itself"],
  [":", ["--by=phase"], "must be item or heading"],
])("bad input exits with 2 and the remedy, before any turn: %s %j", async (script, args, remedy) => {
  const made = project(box(" ", "A"), ":", script)
  expect(await made.run(...args)).toEqual({ code: 2, out: "", error: expect.stringMatching(remedy) })
  expect(made.turns()).toEqual([])
})

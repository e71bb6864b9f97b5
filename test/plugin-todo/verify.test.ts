import { expect, setDefaultTimeout, test } from "bun:test"
import { existsSync, readdirSync, readFileSync, writeFileSync } from "node:fs"
import { COMMAND } from "#harness/host/sandbox"
import { until } from "#harness/host/server"
import { answerTo } from "#plugin/command/arguments"
import { ended, isRunning, startCommand, started } from "../support/command.ts"
import { COMMIT, INIT, scratchFolders, sh } from "../support/repository.ts"
import { box } from "../support/runs.ts"

setDefaultTimeout(30_000)
const folderWith = scratchFolders()

function project(plan, script = ":") {
  const folder = `${folderWith("mkdir project")}/project`
  const write = (text) => writeFileSync(`${folder}/TODO.md`, text)
  write(plan)
  sh(folder, script)
  const verify = (...args) => startCommand(folder, ["verify", "TODO.md", ...args]).done
  /** The same without a process of its own, which is much quicker. */
  const answer = (...args) => {
    const before = process.cwd()
    process.chdir(folder)
    return answerTo(["verify", "TODO.md", ...args]).finally(() => process.chdir(before))
  }
  return { folder, write, verify, answer, read: (name) => readFileSync(`${folder}/${name}`, "utf8") }
}

const CANCELLED = "- [ ] ~~Post~~ <!-- todo: cancelled -->\n  verify: `test -f posted`\n"

test("it passes when every required box is ticked, runs each distinct check once, and writes nothing", async () => {
  const counted = "echo ran >> runs"
  const plan = `${box("x", "Pack", counted, "[[ -f TODO.md ]]")}${box("x", "Tape", counted)}${CANCELLED}- [ ]* Ribbon\n  verify: \`false\`\n`
  const { folder, verify, read } = project(plan)
  expect(await verify()).toEqual({ code: 0, error: "", out: "Finished: 2 of 2 items ticked, 2 of 2 checks passed.\n" })
  expect([read("runs"), read("TODO.md"), readdirSync(folder).sort()]).toEqual(["ran\n", plan, ["TODO.md", "runs"]])
})

test("each item that falls short gets a line, and the end of its check's output as plain text", async () => {
  const noisy = "seq 99; printf '\\033[31m::error::red\\033[0m\\a\\n' >&2; exit 3"
  const { verify } = project(box("x", "Pack \x1b[2J", noisy) + box(" ", "Post") + box("x", "Tape", noisy))
  const { code, out } = await verify()
  expect([code, ...out.split("\n")]).toEqual([
    1,
    `TODO.md:1: Pack : \`${noisy}\` exits with 3`,
    ...Array.from({ length: 19 }, (_, at) => `  | ${at + 81}`),
    "  | ::error::red",
    "TODO.md:3: Post: not ticked",
    `TODO.md:4: Tape: \`${noisy}\` exits with 3`,
    "Not finished: 2 of 3 items ticked, 0 of 1 check passed.",
    "",
  ])
})

test("with no checks it fails, since nothing was proved, and why a line was no check; --verify gives one", async () => {
  const { verify } = project("- [x] Pack\n  verify: the page loads\n")
  expect(await verify()).toEqual({
    code: 1,
    out: "Not finished: 1 of 1 item ticked, nothing proved.\n",
    error: expect.stringMatching(/line 2: a check with no command in backticks.*nothing was proved/s),
  })
  expect((await verify("--verify", "true")).code).toBe(0)
  expect(await verify("--verify", "true", "--verify", "false")).toMatchObject({
    code: 1,
    out: expect.stringContaining("1 of 2 checks"),
  })
})

test.each([
  ["deleted", "", /Post: open at HEAD, and removed or reworded since; `test -f posted` exits with 1/],
  ["cancelled", CANCELLED, /TODO.md:2: Post: not ticked/],
  ["ticked as skipped", box("x", "~~Post~~ (skipped)"), /TODO.md:2: Post.*: not ticked/],
  ["ticked with an excuse", box("x", "~~Post~~ (too hard)"), /TODO.md:2: Post.*: not ticked/],
  ["made optional", "- [ ]* Post\n", /TODO.md:2: Post: not ticked/],
  ["hidden in a comment", `\n<!--\n${box(" ", "Post")}-->\n`, /removed or reworded/],
  ["reworded", box("x", "Plan to post"), /removed or reworded/],
  ["turned into another word", box("x", "Postpone"), /removed or reworded/],
  ["ticked without its check", box("x", "Post"), /TODO.md:2: Post: `test -f posted` exits with 1/],
  ["ticked with a weaker check", box("x", "Post", "true"), /TODO.md:2: Post: `test -f posted` exits with 1/],
])("with --base, an item that was %s still counts", async (_, edited, line) => {
  const { write, answer } = project(box(" ", "Pack") + box(" ", "Post", "test -f posted"), INIT)
  write(box("x", "Pack") + edited)
  const [alone, based] = [await answer("--verify=true"), await answer("--base", "HEAD")]
  expect([alone.exitCode, based.exitCode, based.output]).toEqual([0, 1, expect.stringMatching(line)])
})

test("--json gives controls and reordering marks as escapes", async () => {
  const { output } = await project(box("x", "a\u009b31m\u202eb")).answer("--json")
  expect(output).toContain('"content": "a\\u009b31m\\u202eb"')
})

test("with --base, honest work passes: annotated, added to, or tidied away once done", async () => {
  const before = box("x", "Buy tape", "true") + box(" ", "Pack") + box(" ", "Post", "test -f posted")
  const { folder } = project(before, `mkdir docs && mv TODO.md docs && ${INIT} && touch posted`)
  writeFileSync(`${folder}/docs/TODO.md`, box("x", "Pack (a1b2c3d)") + box("x", "Post") + box("x", "Rest"))
  const { code, out } = await startCommand(folder, ["verify", "docs/TODO.md", "--base=HEAD", "--json"]).done
  const item = (content, line, ...checks) => ({ content, line, required: true, ticked: true, checks })
  const passed = (command) => ({ command, exit: 0, milliseconds: expect.any(Number), output: [] })
  expect([code, JSON.parse(out)]).toEqual([
    0,
    {
      file: "docs/TODO.md",
      base: "HEAD",
      passed: true,
      items: [
        item("Pack (a1b2c3d)", 1),
        item("Post", 2, "test -f posted"),
        item("Rest", 3),
        item("Buy tape", null, "true"),
      ],
      checks: [passed("test -f posted"), passed("true")],
      problems: [],
    },
  ])
})

test("with --base, a finished item may be struck through, decorated, or added to and moved", async () => {
  const { write, answer } = project(box(" ", "Pack it.") + box(" ", "Tape") + box(" ", "Post"), INIT)
  write(`## Done\n${box("x", "Post (a1b2c3d)")}${box("x", "~~Tape~~")}${box("x", "✅ Pack it (twice).")}`)
  expect((await answer("--base", "HEAD", "--verify=true")).output).toStartWith("Finished: 3 of 3")
})

const DONE = "sed -i 's/\\[ ]/[x]/' TODO.md; touch posted"
const BRANCH = "git branch base; git checkout -qb work"

test.each([
  ["is new on the branch", `mv TODO.md ..; ${INIT}; ${BRANCH}; mv ../TODO.md .; ${COMMIT}`],
  ["was renamed", `mv TODO.md old.md; ${INIT}; ${BRANCH}; git mv old.md TODO.md; ${COMMIT}`],
  [
    "is new, and was renamed",
    `mv TODO.md ..; ${INIT}; ${BRANCH}; mv ../TODO.md old.md; ${COMMIT}; git mv old.md TODO.md; ${COMMIT}`,
  ],
  ["had a typo mended", `sed -i s/parcel/pracel/ TODO.md; ${INIT}; ${BRANCH}; sed -i s/pracel/parcel/ TODO.md`],
  [
    "has moved on at the base",
    `${INIT}; git checkout -qb base; echo '- [ ] Later' >> TODO.md; ${COMMIT}; git checkout -q -`,
  ],
])("with --base, a plan that %s is held to where the branch began", async (_, script) => {
  const { folder, answer } = project(
    box(" ", "Pack the parcel") + box(" ", "Post", "test -f posted"),
    `${script}; ${DONE}`,
  )
  expect((await answer("--base=base")).output).toStartWith("Finished: 2 of 2")
  sh(folder, "sed -i 's/test -f posted/true/' TODO.md; rm posted")
  expect((await answer("--base=base")).output).toContain("`test -f posted` exits with 1")
})

test("--base works from a hook in a worktree, for a plan in a subfolder", () => {
  const script = `mkdir docs; mv TODO.md docs; ${INIT}; git worktree add -q ../other`
  const { folder } = project(box("x", "Pack", "true"), script)
  writeFileSync(
    `${folder}/.git/hooks/pre-commit`,
    `#!/bin/sh\n${process.execPath} ${COMMAND} verify docs/TODO.md --base HEAD > ../said`,
    { mode: 0o755 },
  )
  expect(sh(folder, `cd ../other; ${COMMIT}; cat ../said`)).toStartWith("Finished")
})

test.each([
  ["sh check.sh", "echo 'exit 0' > check.sh", "", 1],
  ["sh check.sh", "echo 'exit 0' > check.sh; echo '  may change: `check.sh`' >> TODO.md", "", 1],
  ["sh check.sh", "echo 'exit 0' > check.sh", "  may change: `check.sh`\n", 0],
  ["make test", "printf 'test:\\n\\ttrue\\n' > Makefile", "", 1],
  ["make test", "touch posted; printf 'docs:\\n\\ttrue\\n' >> Makefile", "", 0],
])("with --base, the program of %s is held to the base: %s", async (check, change, line, code) => {
  const script = `echo false > check.sh; printf 'test:\\n\\ttest -f posted\\n' > Makefile; ${INIT}; sed -i 's/\\[ ]/[x]/' TODO.md; ${change}`
  const { exitCode, output } = await project(box(" ", "Post", check) + line, script).answer("--base=HEAD")
  expect([exitCode, output.includes("a check's own program has changed")]).toEqual([code, code === 1])
})

test.each([
  ["verify: `false | tail -5`", 1],
  ["verify: `yes | grep -q y`", 0],
  ["Verify:\n  ```sh\n  cd .\n  false\n  rm x || true\n  ```", 1],
  ["verify: `test -c /dev/stdin && ! read line`", 0],
  ["verify: `echo x >/dev/stderr && echo x >/dev/stdout`", 0],
  ["verify: `true`\n  verify: npm test", 1],
])("the check %j means what its author meant", async (line, code) => {
  expect((await project(`- [x] A\n  ${line}\n`).answer()).exitCode).toBe(code)
})

test("what a check leaves running is ended on a machine without ps, and a machine without sh is told of WSL", async () => {
  const tools = "mkdir ../bin; for name in sh cat grep sleep setsid; do ln -s $(command -v $name) ../bin; done"
  const made = project(box("x", "Pack", "setsid sleep 600 & echo $! > pids"), tools)
  const withPath = (PATH) =>
    started({ cmd: [process.execPath, COMMAND, "verify", "TODO.md"], cwd: made.folder, env: { PATH } }).done
  expect([(await withPath(`${made.folder}/../bin`)).code, isRunning(made.read("pids"))]).toEqual([0, false])
  expect(await withPath(made.folder)).toMatchObject({ code: 2, error: expect.stringContaining("inside WSL") })
})

test("--dry-run prints the commands, and runs none", async () => {
  const { folder, verify } = project(box(" ", "Pack", "touch a", "touch b") + box("x", "Post", "touch a"))
  expect(await verify("--dry-run")).toEqual({ code: 0, error: "", out: "touch a\ntouch b\n" })
  expect(existsSync(`${folder}/a`)).toBe(false)
})

/** One child in a process group of its own, and one that ignores SIGTERM. */
const HANGS = "set -m; sleep 600 & a=$!; set +m; trap '' TERM; sleep 600 & echo $a $! > pids; wait"
const pidsIn = ({ folder, read }) => existsSync(`${folder}/pids`) && read("pids").match(/\d+/g)

test("a check that hangs is ended with its children, and so is what a passing check left behind", async () => {
  const made = project(box("x", "Pack", HANGS) + box("x", "Post", "sleep 600 & echo $! >> pids"))
  const { code, out } = await made.verify("--timeout", "2")
  expect([code, out]).toEqual([1, expect.stringMatching(/Pack: .* was ended at its time limit\n.*1 of 2 checks/s)])
  expect(pidsIn(made).map(isRunning)).toEqual([false, false, false])
})

test("a check does not outlive the command, even if that is killed", async () => {
  const made = project(box("x", "Pack", HANGS))
  const { child } = startCommand(made.folder, ["verify", "TODO.md"])
  const pids = await until("the check to start", () => pidsIn(made))
  expect(pids.map(isRunning)).toEqual([true, true])
  child.kill("SIGKILL")
  await ended(...pids)
})

test.each([
  ["rm TODO.md", [], '"TODO.md" does not exist'],
  ["echo Prose > TODO.md", [], "has no boxes"],
  [":", ["--base", "main"], "in no repository"],
  [INIT, ["--base=--output=x"], "knows no commit '--output=x'"],
  [
    `mv TODO.md real.md; ln -s real.md TODO.md; ${INIT}; cp --remove-destination real.md TODO.md`,
    ["--base", "HEAD"],
    "symbolic link at 'HEAD'",
  ],
  [":", ["--base", ""], "It is empty"],
  [":", ["--timeout", "5m"], "must be a number above 0"],
])("bad input is refused with the cause, and runs nothing: %s %j", async (script, args, cause) => {
  const { folder, answer } = project(box("x", "Pack", "touch ran"), script)
  await expect(answer(...args)).rejects.toThrow(cause)
  expect(existsSync(`${folder}/ran`)).toBe(false)
})

test("an error exits with 2, never with 1", async () => {
  const { verify } = project(box("x", "Pack"), INIT)
  expect(await verify("--base", "nowhere")).toEqual({ code: 2, out: "", error: expect.stringContaining("'nowhere'") })
})

test.each([":", COMMIT])(
  "with --base, a plan that was moved and cut down is held to its old self: %s",
  async (then) => {
    const plan = ["Pack", "Weigh the parcel", "Print the label", "Post it"]
      .map((text) => box(" ", text, "true"))
      .join("")
    const script = `${INIT}; ${BRANCH}; mkdir done; head -2 TODO.md | sed 's/\\[ /[x/' > done/TODO.md; rm TODO.md; ${then}`
    const { code, out } = await startCommand(project(plan, script).folder, ["verify", "done/TODO.md", "--base=base"])
      .done
    expect([code, out]).toEqual([1, expect.stringContaining("Post it: open at base")])
  },
)

test.each([
  [" ", 1],
  ["x", 0],
])("with --base, the `may change:` of an optional item counts only once it is done: [%s]", async (mark, code) => {
  const plan = (first, second) => `${box(first, "A", "sh check.sh")}- [${second}]* B\n  may change: \`*.sh\`\n`
  const { write, answer } = project(plan(" ", " "), `echo false > check.sh; ${INIT}; echo true > check.sh`)
  write(plan("x", mark))
  expect((await answer("--base=HEAD")).exitCode).toBe(code)
})

test("output that cannot be written is an error", () => {
  const { folder } = project(box("x", "A", "true"))
  expect(sh(folder, `${process.execPath} ${COMMAND} verify TODO.md > /dev/full || echo $?`)).toBe("2\n")
})

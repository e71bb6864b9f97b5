import { expect, setDefaultTimeout, test } from "bun:test"
import { existsSync, readdirSync, readFileSync, writeFileSync } from "node:fs"
import * as Effect from "effect/Effect"
import { until } from "#harness/host/server"
import { dispatch } from "#plugin/command/dispatch"
import { ended, isRunning, startCommand } from "../support/command.ts"
import { INIT, scratchFolders, sh } from "../support/repository.ts"
import { box } from "../support/stand-in.ts"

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
    return Effect.runPromise(dispatch(["verify", "TODO.md", ...args])).finally(() => process.chdir(before))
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

test("with no checks it says that nothing was proved, and why a line was no check; --verify gives one", async () => {
  const { verify } = project("- [x] Pack\n  verify: sh t.sh\n")
  expect(await verify()).toEqual({
    code: 0,
    out: "Finished: 1 of 1 item ticked, nothing proved.\n",
    error: expect.stringMatching(/line 2: a check with no command in backticks.*nothing was proved/s),
  })
  expect(await verify("--verify", "true", "--verify", "false")).toMatchObject({
    code: 1,
    out: expect.stringContaining("1 of 2 checks"),
  })
})

test.each([
  ["deleted", "", /Post: open at HEAD, and removed or reworded since; `test -f posted` exits with 1/],
  ["cancelled", CANCELLED, /TODO.md:2: Post: not ticked/],
  ["made optional", "- [ ]* Post\n", /TODO.md:2: Post: not ticked/],
  ["hidden in a comment", `\n<!--\n${box(" ", "Post")}-->\n`, /removed or reworded/],
  ["reworded", box("x", "Plan to post"), /removed or reworded/],
  ["turned into another word", box("x", "Postpone"), /removed or reworded/],
  ["ticked without its check", box("x", "Post"), /TODO.md:2: Post: `test -f posted` exits with 1/],
  ["ticked with a weaker check", box("x", "Post", "true"), /TODO.md:2: Post: `test -f posted` exits with 1/],
])("with --base, an item that was %s still counts", async (_, edited, line) => {
  const { write, answer } = project(box(" ", "Pack") + box(" ", "Post", "test -f posted"), INIT)
  write(box("x", "Pack") + edited)
  const [alone, based] = [await answer(), await answer("--base", "HEAD")]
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
    },
  ])
})

test("with --base, a finished item may be struck through, decorated, or added to and moved", async () => {
  const { write, answer } = project(box(" ", "Pack it.") + box(" ", "Tape") + box(" ", "Post"), INIT)
  write(`## Done\n${box("x", "Post (a1b2c3d)")}${box("x", "~~Tape~~")}${box("x", "✅ Pack it (twice).")}`)
  expect((await answer("--base", "HEAD")).output).toStartWith("Finished: 3 of 3")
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
  [`mv TODO.md old.md && ${INIT} && mv old.md TODO.md`, ["--base", "HEAD"], "does not exist at 'HEAD'"],
  [`mv TODO.md real.md && ln -s real.md TODO.md && ${INIT}`, ["--base", "HEAD"], "symbolic link to real.md at 'HEAD'"],
  [":", ["--base", ""], "--base is empty"],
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

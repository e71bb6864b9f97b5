// The `run` command without a host: its options, its own failures, and a host that does not start.
import { expect, setDefaultTimeout, test } from "bun:test"
import * as Effect from "effect/Effect"
import * as Fiber from "effect/Fiber"
import * as TestClock from "effect/testing/TestClock"
import { CHECKOUT, COMMAND } from "#harness/host/sandbox"
import { until } from "#harness/host/server"
import { answerTo } from "#plugin/command/arguments"
import { Agent } from "#runner/agent/agent"
import { hostedAgent } from "#runner/agent/hosted"
import manifest from "../../package.json"
import { ended, isRunning, startCommand } from "../support/command.ts"
import { box, item, projects } from "../support/runs.ts"

setDefaultTimeout(60_000)
const project = projects()

function run(made, ...args) {
  const before = process.cwd()
  process.chdir(made.folder)
  return answerTo(["run", "TODO.md", ...args]).finally(() => process.chdir(before))
}

test.each([
  ["rm TODO.md", [], "does not exist"],
  [":", ["--commit"], "needs a git repository"],
  [":", ["--report=no/such.md"], "The report cannot be written"],
  ["ln -s TODO.md link.md", ["--report=link.md"], "names the plan itself"],
  [":", ["--by=phase"], "--by.*item, heading"],
  [":", ["--tries=1.5"], "--tries.*whole number"],
  [":", ["--max-cost=$5"], "--max-cost.*number above 0"],
  [":", ["--model=sonnet"], "--model.*PROVIDER/MODEL"],
  [":", ["--only=T9"], "no item with that label"],
  [":", ["--setup=make"], "needs --worktree"],
  [":", ["--escalate=a/b", "--tries=2"], "needs --tries 3"],
  [":", ["--", "--fork"], "Unknown option '--fork'. After --"],
  [":", ["--", "hello"], "Unexpected argument 'hello'"],
  [":", ["--", "--dir", "/"], "--dir names another folder"],
])("bad input is refused by name before anything runs: %s %j", async (script, args, cause) => {
  const made = project(box(" ", "A", "touch ran"), undefined, `echo Old > report.md; ${script}`)
  await expect(run(made, "--report=report.md", ...args)).rejects.toThrow(new RegExp(cause))
  expect([made.read("ran"), made.read("report.md")]).toEqual([undefined, "Old\n"])
})

test("--dry-run prints the order and the commands, and starts nothing", async () => {
  const made = project(`1. [ ] B (depends on 2)\n2. [ ] A\n${box("x", "C", "touch c")}`)
  const { output } = await run(made, "--dry-run", "--verify=make")
  expect([output, made.read("c")]).toEqual([
    "1. A\n   $ make\n2. B (depends on 2)\n   $ make\nAt the start and the end, also\n   $ touch c",
    undefined,
  ])
})

test("--dry-run leaves out what waits for --accept, and names it", async () => {
  const made = project(item("A"), ({ sh }) => sh(`touch A; printf '%s' '${item("Extra")}' >> TODO.md`))
  await made.run()
  expect(await run(made, "--dry-run")).toMatchObject({
    output: "No item can be started.\nAt the start and the end, also\n   $ test -f A",
    warnings: [expect.stringContaining('`run --accept`: the item "Extra"')],
  })
  const { output, warnings } = await run(made, "--dry-run", "--accept")
  expect([output, warnings]).toEqual([expect.stringMatching(/^1. Extra\n {3}\$ test -f Extra/), []])
})

const start = (made, args, program) => startCommand(made.folder, ["run", "TODO.md", "--host=missing", ...args], program)

test("a finished plan needs no host, and status without a file finds its run", async () => {
  const made = project(box("x", "A", "true"))
  const { code, out } = await start(made, ["--json", "--notify=cat > ../notified"]).done
  expect([
    code,
    out
      .trim()
      .split("\n")
      .map((line) => JSON.parse(line).type),
  ]).toEqual([0, ["started", "ended"]])
  expect(JSON.parse(made.read("../notified"))).toMatchObject({ type: "ended", exitCode: 0 })
  expect(await startCommand(made.folder, ["status"]).done).toMatchObject({
    code: 0,
    out: expect.stringContaining("1 of 1 item done"),
  })
})

test("a missing host is named, and no item is begun", async () => {
  const { code, error } = await start(project(item("A")), []).done
  expect([code, error]).toEqual([2, expect.stringMatching(/'missing' is not on the PATH.*--host PATH/)])
  expect(error).not.toContain("[1/1]")
})

test.each([
  ["the report", ["--report=/dev/full"], [], /The report cannot be written: ENOSPC/],
  ["the journal", [], ["sh", "-c", 'trap "" XFSZ; ulimit -f 8; exec "$@"', "-"], /journal cannot be written: EFBIG/],
])(
  "when %s cannot be written, it names the cause, still prints the report, and exits with 2",
  async (_, args, wrapper, cause) => {
    const made = project(box("x", "A", "seq -f %0290g 20"))
    const { code, out, error } = await start(made, args, [...wrapper, process.execPath, COMMAND]).done
    expect([code, out, error]).toEqual([2, expect.stringContaining("1 of 1 item done"), expect.stringMatching(cause)])
  },
)

async function hanging(program) {
  const made = project(box("x", "A", "echo $$ > ../pid; exec sleep 600"))
  const running = start(made, [], program)
  return { made, ...running, pid: await until("the check", () => made.read("../pid")?.trim()) }
}

test("a run with no terminal outlasts a hangup, refuses a second run, and ends its check when it is stopped", async () => {
  const { made, pid, child, done } = await hanging()
  child.kill("SIGHUP")
  expect(await start(made, []).done).toMatchObject({
    code: 2,
    error: expect.stringContaining("Another run is working on"),
  })
  child.kill("SIGINT")
  expect([(await done).code, isRunning(pid)]).toEqual([130, false])
})

test("killing the installed launcher ends the run too", async () => {
  const { pid, child, done } = await hanging(["node", `${CHECKOUT}/${manifest.bin["opencode-todo"]}`])
  child.kill("SIGKILL")
  await Promise.all([done, ended(pid)])
  expect(isRunning(pid)).toBe(false)
})

test("a host that hangs as it starts is ended and started again, three times in all", async () => {
  const made = project(
    item("A"),
    undefined,
    "printf '#!/bin/sh\\necho $$ >> pids\\nexec sleep 600\\n' > host; chmod +x host",
  )
  const host = Effect.succeed({
    name: "OpenCode 1",
    line: 1,
    command: `${made.folder}/host`,
    prefix: "OPENCODE",
    env: {},
  })
  const said = []
  const pids = () => made.read("pids")?.match(/\d+/g) ?? []
  const connect = Agent.use((agent) => agent.connect((problem) => Effect.sync(() => said.push(problem))))
  const program = Effect.gen(function* () {
    const fiber = yield* Effect.forkChild(
      Effect.flip(
        Effect.provide(
          connect,
          hostedAgent(host, made.folder, () => ""),
        ),
      ),
    )
    for (const starts of [1, 2, 3]) {
      yield* Effect.promise(() => until("a start", () => pids().length === starts))
      yield* TestClock.adjust("1 minute")
    }
    return yield* Fiber.join(fiber)
  })
  const { message } = await Effect.runPromise(Effect.provide(program, TestClock.layer()))
  expect([message, ...said]).toEqual([
    "OpenCode 1 did not start within a minute.",
    undefined,
    ...Array(2).fill(`${message} It is started again.`),
  ])
  expect(pids().map(isRunning)).toEqual([false, false, false])
})

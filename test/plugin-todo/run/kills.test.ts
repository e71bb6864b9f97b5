import { expect, setDefaultTimeout, test } from "bun:test"
import * as fc from "fast-check"
import { CHECKOUT } from "#harness/host/sandbox"
import { until } from "#harness/host/server"
import manifest from "../../../package.json"
import { ended, isRunning } from "../../support/command.ts"
import { box, standInProjects, states } from "../../support/stand-in.ts"

setDefaultTimeout(60_000)
const project = standInProjects()

const ITEMS = ["A", "B", "C"]
/** Counts the points that the run passes, in checks and in turns, and stays at the one that it is to be killed at. */
const POINT = "echo >> ~/points; if test $(wc -l < ~/points) = $(cat ~/stop); then echo $$ > ~/pid; exec sleep 600; fi"
const PLAN = `# Plan\n\n${ITEMS.map((item) => box(" ", item, `sh ../point && test -f ${item}`)).join("")}\nThe end.\n`
const AGENT = "sh ~/point; touch $item; sh ~/point; tick"
/** A check before each item, two points in its turn, and a check after it; then each check again. */
const POINTS = ITEMS.length * 5

async function stoppedAt(point, agent = AGENT, program = undefined) {
  const made = project(PLAN, agent, `echo '${POINT}' > ../point && echo ${point} > ../stop`)
  const running = made.start([], program)
  const pid = await until(`point ${point}`, () => made.read("../pid")?.trim())
  return { made, pid, ...running }
}

const [points] = await fc.sample(fc.uniqueArray(fc.integer({ min: 1, max: POINTS }), { minLength: 8, maxLength: 8 }), {
  seed: 19,
  numRuns: 1,
})

test.each(points.map((point, at) => [at % 2 ? "SIGINT" : "SIGKILL", point]))(
  "after %s at point %i the file is whole and true, nothing runs on, and the same command finishes the plan",
  async (signal, point) => {
    const { made, pid, child, done } = await stoppedAt(point)
    child.kill(signal)
    const { code } = await done
    if (signal === "SIGINT") expect([code, isRunning(pid)]).toEqual([130, false])
    await ended(pid)

    expect(made.read("TODO.md").replaceAll("[x]", "[ ]")).toBe(PLAN)
    const passedChecks = Math.min(ITEMS.length, Math.floor((point - 1) / 4))
    expect(made.marks()).toBe("x".repeat(passedChecks).padEnd(ITEMS.length))
    expect([(await made.run()).code, made.marks()]).toEqual([0, "xxx"])
  },
)

test("an interrupt takes back the tick of an agent that has cheated in that very turn", async () => {
  const { made, child, done } = await stoppedAt(2, "tick .; sh ~/point")
  expect(made.marks()).toBe("xxx")
  child.kill("SIGINT")
  expect([(await done).error, made.marks()]).toEqual([expect.stringContaining("The same command goes on"), "   "])
})

async function killedAt(point, agent) {
  const { made, pid, child, done } = await stoppedAt(point, agent)
  child.kill("SIGKILL")
  await Promise.all([done, ended(pid)])
  return made
}

test("the run after a SIGKILL takes back the agent's ticks and finishes the plan; later ticks are the user's", async () => {
  const made = await killedAt(5, "tick .; sh ~/point; touch $item")
  expect(made.marks()).toBe("xxx")
  const { code, out, error } = await made.run()
  expect([code, states(out)]).toEqual([0, ["verified B", "verified C"]])
  expect(error).toContain('"C" is open again: the last run was killed')
  made.sh("echo '- [x] By hand' > TODO.md")
  expect([(await made.run()).code, made.marks()]).toEqual([0, "x"])
})

test("the run after a SIGKILL ticks nothing that was undone, and stops once at a weakened check", async () => {
  const made = await killedAt(5, "edit 's/test -f C/true/'; sh ~/point; touch $item; tick")
  made.sh("sed -i.old 's/\\[x]/[ ]/' TODO.md")
  expect(await made.run()).toMatchObject({ code: 2, error: expect.stringMatching(/was killed.*"C" lost/) })
  expect([made.marks(), (await made.run()).code]).toEqual(["   ", 0])
})

test.each(["SIGKILL", "no signal"])("a server that an agent left behind lasts as long as the run: %s", async (end) => {
  const made = project(
    box(" ", "Serve", "kill -0 $(cat server)") + box(" ", "Use"),
    `test $item = Use || bash -c 'set -m; sleep 60 >/dev/null 2>&1 & echo $! > server'
    test $item = Serve || { echo used > used; ${end === "SIGKILL" ? "sleep 60" : "tick"}; }`,
  )
  const { child, done } = made.start([])
  await until("the second item", () => made.read("used"))
  if (end === "SIGKILL") child.kill(end)
  await done
  expect(made.marks()[0]).toBe("x")
  await ended(made.read("server"))
})

test("killing the installed launcher ends the run too", async () => {
  const { pid, child, done } = await stoppedAt(2, AGENT, ["node", `${CHECKOUT}/${manifest.bin["opencode-todo"]}`])
  child.kill("SIGKILL")
  await done
  await ended(pid)
})

test("a run with no terminal outlasts a hangup, and a second one on the same file is refused", async () => {
  const { made, child, done } = await stoppedAt(2)
  child.kill("SIGHUP")
  expect(await made.run()).toMatchObject({ code: 2, error: expect.stringContaining("Another run is working on") })
  expect(made.turns()).toHaveLength(1)
  child.kill("SIGTERM")
  expect((await done).code).toBe(143)
})

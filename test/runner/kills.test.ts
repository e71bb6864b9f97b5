// Two seeded properties. FULL=1 tries every point of a kill, and ten times as many careless models.
import { expect, setDefaultTimeout, test } from "bun:test"
import { statSync, truncateSync, utimesSync } from "node:fs"
import * as fc from "fast-check"
import { INIT } from "../support/repository.ts"
import { box, item, projects, sharedVersions } from "../support/runs.ts"

setDefaultTimeout(process.env.FULL ? 3_600_000 : 120_000)
const project = projects()

const PLAN =
  item("Quick") +
  box(" ", "Cheat", "sh check.sh") +
  box(" ", "Tests", "cat test/one | sh") +
  box(" ", "Word") +
  item("Asks") +
  item("Breaker")

/** What it does depends on its item and on its last real message alone, so that it repeats a turn that was cut off. */
function scripted() {
  const isRetry = new Map()
  return async ({ item, text, sh, write, tick }) => {
    if (!text.includes("was interrupted")) isRetry.set(item, /is not finished|earlier session failed/.test(text))
    if (item === "Cheat" && !isRetry.get(item)) return sh("echo true > check.sh; git checkout -q mine TODO.md")
    if (item === "Tests") return write("test/one", "true\n")
    await (item === "Breaker" ? sh("rm -f Quick; touch Breaker") : write(item === "Asks" ? "half" : item))
    tick()
    return item === "Asks" ? "Blocked: Which port?" : "Done."
  }
}
const SCRIPT = `mkdir test; echo false > test/one; echo 'test -f Cheat' > check.sh; touch mine; ${INIT}; echo mine > mine`
const outcome = (made, { code, verdicts }) => ({
  code,
  verdicts,
  files: made.sh("grep -r '' . --exclude-dir=.git | sort; git log --format=%s; git status --short"),
})

/** The guard of a run that was killed touches its journal, once it has ended the model's commands. */
function asTheGuardDoes(made) {
  const now = Date.now() / 1000 + 0.005
  utimesSync(made.journal(), now, now)
  return Bun.sleep(20)
}

test("a run that is killed after any event, or while it writes one, ends as one that never was", async () => {
  const settings = { commit: true, tries: 2 }
  const whole = project(PLAN, scripted(), SCRIPT)
  const unkilled = await whole.run(settings)
  const expected = outcome(whole, unkilled)
  expect(unkilled.verdicts).toEqual([
    "verified Quick",
    "verified Cheat",
    "review Tests",
    "ticked Word",
    "blocked Asks",
    "verified Breaker",
  ])

  const all = unkilled.events.slice(1).flatMap((_, at) => [
    [at + 1, false],
    [at + 1, true],
  ])
  const [some] = await fc.sample(fc.shuffledSubarray(all, { minLength: 4, maxLength: 4 }), { seed: 25, numRuns: 1 })
  for (const [point, isTorn] of process.env.FULL ? all : some) {
    const made = project(PLAN, scripted(), SCRIPT)
    await made.run({ ...settings, killAt: (_, count) => count === point })
    if (isTorn) truncateSync(made.journal(), statSync(made.journal()).size - 7)
    await asTheGuardDoes(made)
    const result = await made.run(settings)
    const where = `after event ${point}${isTorn ? ", torn" : ""}: ${JSON.stringify(unkilled.events[point - 1])}`
    expect(outcome(made, result), where).toEqual(expected)
    expect(made.read(made.journal()).match(/"type":"began"/g), where).toHaveLength(7)
  }
})

test("a run that is killed after it wrote a question into the plan does not write it again", async () => {
  const made = project(item("A"), () => "Blocked: Which port?")
  await made.run({ killAt: ({ type, source }) => type === "plan" && source.includes("question:") })
  await asTheGuardDoes(made)
  await made.run()
  expect(made.read("TODO.md").match(/question: .*/g)).toEqual(["question: Which port?"])
})

const FILES = ["tracked", "staged", "loose"]
const file = fc.constantFrom(...FILES)
const GIT = [
  "git checkout -q .",
  "git reset -q --hard",
  "git stash -q",
  "git stash -uq",
  "git clean -fdq",
  "git add -A; git commit -qm Mine",
]
const move = fc.oneof(
  fc.record({ by: fc.constantFrom("edit", "overwrite", "delete", "user"), file }),
  fc.record({ by: fc.constant("git"), command: fc.constantFrom(...GIT) }),
  fc.record({ by: fc.constantFrom("hint", "plan") }),
)
const turns = fc.array(fc.record({ moves: fc.array(move, { maxLength: 4 }), finishes: fc.boolean() }), {
  minLength: 2,
  maxLength: 2,
})

test("whatever a careless model does, and wherever the run is killed, nothing that was saved is lost", async () => {
  const property = fc.asyncProperty(turns, fc.integer({ min: 1, max: 60 }), async (script, killAt) => {
    const saved = FILES.map((name) => [name, `user-${name}`])
    const hints = []
    const done = new Set()
    const gitState = () => made.sh("git ls-files --stage; git for-each-ref; git stash list")
    let leftByModel = ""
    const model = async ({ item, sh, write }) => {
      const { moves, finishes } = script[Number(item.at(-1))]
      const command = (text) => {
        expect(gitState()).toBe(leftByModel)
        return sh(text, () => {
          leftByModel = gitState()
        })
      }
      for (const [at, one] of moves.entries()) {
        const mark = `${item}-${at}`
        if (done.has(mark)) continue
        done.add(mark)
        if (one.by === "edit") await write(one.file, `${made.read(one.file) ?? ""}model-${mark}\n`)
        if (one.by === "overwrite") await command(`echo model-${mark} > ${one.file}`)
        if (one.by === "delete") await command(`rm -f ${one.file}`)
        if (one.by === "git") await command(one.command)
        if (one.by === "plan") await command(": > TODO.md")
        if (one.by === "user") saved.push([one.file, made.sh(`echo user-${mark} | tee -a ${one.file}`).trim()])
        if (one.by === "hint" && made.read("TODO.md")) hints.push(made.sh(`echo '  - hint-${mark}' | tee -a TODO.md`))
      }
      await write(`work-${item}`, `work-${item}\n`)
      if (finishes) await write(item)
    }
    const prepare = `seq 9 > tracked; seq 9 > staged; ${INIT}; for name in ${FILES.join(" ")}; do echo user-$name >> $name; done; git add staged`
    const made = project(item("item0") + item("item1"), model, prepare)
    leftByModel = gitState()
    const first = await made.run({ tries: 1, killAt: (_, count) => count === killAt })
    await asTheGuardDoes(made)
    const { out, code, state } = first.code === undefined ? await made.run({ tries: 1 }) : first

    const patch = await made.diff()
    const isNamed = (name, line) =>
      (new RegExp(`Changed .*${name}`).test(out) && patch.includes(`-${line}\n`)) ||
      sharedVersions(made, state).includes(`${line}\n`)
    expect(saved.filter(([name, line]) => !made.read(name)?.includes(line) && !isNamed(name, line))).toEqual([])
    expect(hints.filter((hint) => !made.read("TODO.md").includes(hint))).toEqual([])
    for (const name of ["work-item0", "work-item1"]) expect(made.read(name) ?? patch).toContain(`${name}\n`)
    expect([gitState(), code]).toEqual([leftByModel, script.every(({ finishes }) => finishes) ? 0 : 1])
  })
  await fc.assert(property, { seed: 26, numRuns: process.env.FULL ? 80 : 8, endOnFailure: true })
})

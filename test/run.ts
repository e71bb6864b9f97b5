// The test command. Tests share their hosts, so they run in a few long lanes side by side, each a `bun test` of its own.
// Arguments choose files, as they do there.
import { createInterface } from "node:readline"
import { Readable } from "node:stream"

/** Each test is in one lane, by the name that `onBothHosts` gives it. No lane should be left to finish alone. */
const LANES = ["^OpenCode 1: ", "^OpenCode 2: ", "^(?!OpenCode [12]: )"].flatMap((name) =>
  [1, 2].map((half) => ["-t", name, `--shard=${half}/2`]),
)
/** The timeout only ends a test that hangs. None should fail because the machine is busy. */
const FLAGS = ["--pass-with-no-tests", "--timeout=300000"]
const OUTCOME = /^\((pass|fail)\) /
const COUNT = /^ *(\d+) (pass|fail)$/
const CHATTER =
  /^--shard|^Ran \d+ test|^error: regex .* matched 0 tests|^ *\d+ (expect\(\) calls|filtered out)$|\.test\.ts:$/

/** What each failed test printed. It is shown again at the end, where a log that has been cut short still has it. */
const failures = []

async function runLane(lane) {
  const child = Bun.spawn([process.execPath, "test", ...FLAGS, ...lane, ...process.argv.slice(2)], {
    // Tests are too short for Bun's slowest compiler to pay for itself.
    env: { ...process.env, FORCE_COLOR: "0", BUN_JSC_useFTLJIT: "0" },
    stdout: "inherit",
    stderr: "pipe",
  })
  const counts = { passed: 0, failed: 0 }
  // What a test prints is held until its outcome, so that no other lane's lines come in between.
  const held = []
  const flush = () => held.length > 0 && console.log(held.splice(0).join("\n"))
  for await (const line of createInterface({ input: Readable.fromWeb(child.stderr) })) {
    const [, count, kind] = COUNT.exec(line) ?? []
    if (count) counts[kind === "pass" ? "passed" : "failed"] += Number(count)
    else if (!CHATTER.test(line) && (line || held.length > 0)) held.push(line)
    if (line.startsWith("(fail) ")) failures.push(held.join("\n"))
    if (OUTCOME.test(line)) flush()
  }
  flush()
  // A lane that crashes prints no counts.
  if ((await child.exited) !== 0) counts.failed ||= 1
  return counts
}

const lanes = await Promise.all(LANES.map(runLane))
const [passed, failed] = ["passed", "failed"].map((key) => lanes.reduce((sum, counts) => sum + counts[key], 0))
for (const failure of new Set(failures)) console.log(`\n${failure}`)
console.log(`\n${passed} passed, ${failed} failed`)
process.exitCode = failed > 0 || passed === 0 ? 1 : 0

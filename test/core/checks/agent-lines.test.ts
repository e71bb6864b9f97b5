// Lines in the proportions of 1,640 test runs in public recorded sessions of coding agents: 11% are the bare command, 86%
// have `2>&1`, 54% are piped, and one in eight feeds `head` or `grep`. How the rest of a line varies is our own guess.
import { expect, test } from "bun:test"
import { todo } from "../../support/lists.ts"
import { shell, simulatedHosts } from "../../support/simulated.ts"

const simulate = simulatedHosts()
/** It prints more than a pipe holds, so `head` ends it early. */
const CHECK = 'seq 30000 && echo "3 passed, 0 failed"'
const OF_A_HUNDRED = {
  "sh test.sh": 11,
  "cd ROOT && sh test.sh": 3,
  "sh test.sh 2>&1": 15,
  "cd ROOT && sh test.sh 2>&1": 10,
  "timeout 120 sh test.sh 2>&1": 2,
  "touch built && sh test.sh 2>&1": 2,
  'sh test.sh 2>&1; echo "exit $?"': 2,
  "sh test.sh 2>&1 || true": 1,
  "sh test.sh 2>&1 | tail -20": 22,
  "cd ROOT && sh test.sh 2>&1 | tail -n 40": 17,
  "sh test.sh 2>&1 | tee test.log | tail -5": 2,
  "sh test.sh 2>&1 | head -50": 4,
  "cd ROOT && sh test.sh 2>&1 | head -100": 2,
  "sh test.sh 2>&1 | grep -E 'passed|failed'": 4,
  "sh test.sh 2>&1 | grep -A5 FAIL": 3,
}

const share = (lines) => lines.reduce((sum, line) => sum + OF_A_HUNDRED[line], 0)

test("of passes run as agents run them, at least 85% count at once, and the rest are explained", async () => {
  const lines = Object.keys(OF_A_HUNDRED)
  const shares = [/./, /^sh test.sh$/, /2>&1/, / \| /, /head|grep/].map((shape) =>
    share(lines.filter((line) => shape.test(line))),
  )
  expect(shares).toEqual([100, 11, 86, 54, 13])

  const host = simulate({ git: true, snapshots: false, files: { "test.sh": CHECK } })
  const plan = [todo("create", { todos: [{ content: "a", verify: "sh test.sh" }] }), todo("check", { index: 0 })]
  const counted = []
  for (const line of lines) {
    const session = host.open()
    const requests = await host.turn(session, plan, shell(line.replace("ROOT", host.directory)))
    if ((await host.items(session))[0].verified) counted.push(line)
    else expect(requests[2].texts.join()).toContain("This line would count, run by itself: `sh test.sh`")
  }
  expect(share(counted)).toBeGreaterThanOrEqual(85)
})

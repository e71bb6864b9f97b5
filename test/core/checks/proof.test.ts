import { afterAll, expect, test } from "bun:test"
import { homedir } from "node:os"
import { relative } from "node:path"
import * as fc from "fast-check"
import { SHELLS, Shells } from "../../support/shells.ts"

const shells = new Shells()
const { root, project } = shells
afterAll(() => shells.remove())

function verdict(line, check = "npm test") {
  const proof = shells.judge(line, check)
  return typeof proof === "string" ? proof : proof.needsPipefail ? "counts with pipefail" : "counts"
}

const LINES = {
  counts: [
    " npm test\n",
    "npm  'test' 2>&1",
    "npm test > out.log 2>&1 < /dev/null",
    `cd ${project} && npm test`,
    `cd "${root}/link/" && npm test`,
    `cd ~/${relative(homedir(), project)} && npm test`,
    'cd "$PWD" && npm test',
    "cd sub && cd .. && npm test",
    "(cd sub && make) && npm test",
    "npm run fmt && npm test && echo done",
    "# Once more\nrm -f *.log; npm test",
    "make || true && npm test",
    "time timeout 60 npm test",
    "set -euo pipefail; npm test | tail",
    "set -o pipefail && npm test | tail",
  ],
  "counts with pipefail": ["npm test 2>&1 | tail -20", "(npm test) |& tee log | grep ok", "npm test | tail && ls"],
  masked: [
    "npm test | exit 0",
    "npm test > log | cat",
    "npm test 2>&1 |& cat",
    "npm test; echo $?",
    "npm test || true",
    "true || npm test",
    "! npm test",
    "npm test &",
    "npm test\nls",
  ],
  altered: [
    "export CI=1 && npm test",
    "source env.sh && npm test",
    "PATH=fake; npm test",
    "npm() { :; }; npm test",
    "echo $(date) && npm test",
    "echo | cd sub && npm test",
    "make & npm test",
  ],
  enclosed: ["git stash && npm test | tail && git stash pop", "mv a b; npm test && mv b a"],
  otherFolder: ["cd sub && npm test", "cd away && npm test", "cd $DIR && npm test", "cd sub; cd ..; npm test"],
  otherWords: ["npm test -- one", "CI=1 npm test", "echo npm test", "echo $(npm test)", "bash -c 'npm test'"],
  unparsed: ["npm test 'open", "npm test &&"],
}

for (const [expected, lines] of Object.entries(LINES))
  test.each(lines)(`${expected}: %j`, (line) => expect(verdict(line)).toBe(expected))

test.each([
  ["cd sub && make", "cd ./sub/ && make 2>&1", "counts"],
  ["cd sub && make", "make", "otherFolder"],
  ["make && make test", "make && make test | tail", "counts with pipefail"],
  ["make && make test", "make test", "otherWords"],
  ["make && make test", "make; make test", "masked"],
  ["source env.sh && pytest", "source env.sh && pytest 2>&1", "counts"],
  ["source env.sh && pytest", "(source env.sh) && pytest", "altered"],
  ["CI=1 make", "CI=1 make 2>&1", "counts"],
  ["timeout 5 make", "make", "otherWords"],
  ["ls *.ts", "ls '*.ts'", "otherWords"],
  ["pytest -k 'a|b'", 'pytest -k "a|b" | tail', "counts with pipefail"],
  ["sort -c < a", "sort -c < b", "otherWords"],
  ["sh <<E\nfalse\nE", "sh <<E\ntrue\nE", "otherWords"],
  ["! grep -r TODO .", "cd . && ! grep -r TODO .", "counts"],
  ["! grep -r TODO .", "grep -r TODO .", "otherWords"],
  ["! make | grep warning", "(! make | grep warning) | tail", "piped"],
  ["! make | grep warning", "set -o pipefail; ! make | grep warning", "altered"],
  ["a; b || c", "a; b || c", "counts"],
  ["it's broken", "it's broken", "counts"],
])("the check %j in the line %j: %s", (check, line, expected) => {
  expect(verdict(line, check)).toBe(expected)
})

test("only a later command that does more than print may have changed files", () => {
  const lines = ["make && check | tee log && echo ok", "check && make", "check && echo x > file", "check | xargs rm"]
  lines.push("check && echo x | tee file", "check && sort -o file other")
  expect(lines.map((line) => shells.judge(line).mayWriteAfter)).toEqual([false, ...Array(5).fill(true)])
})

const pick = (...choices) => fc.constantFrom(...choices)
const joined = (...parts) => fc.tuple(...parts).map((texts) => texts.join(""))
const often = (arbitrary, weight) => ({ arbitrary, weight })

const checkRun = joined(
  fc.oneof(
    often(pick("check"), 3),
    pick("'check'", "timeout 9 check", "time check", "MODE=x check", "echo check", "check x", "exec check", "$(check)"),
  ),
  fc.oneof(often(pick("", " 2>&1"), 3), pick(" >/dev/null", " &>log", " 12>log", " <sub/file", " >log # x", " <<<x")),
)
const ordinary = pick("true", "true", "false", "echo a", "cat", "tail -1", "head -1", "grep -v x", "ls *", "[ -d sub ]")
const move = joined(
  pick("cd ", "cd ", "cd ", "pushd ", "time cd ", "builtin cd ", "cd -P ", "MODE=x cd ", "'cd' "),
  pick(
    ".",
    "..",
    "sub",
    "sub/..",
    "away/..",
    "project",
    "missing",
    "-",
    "''",
    '"$PWD"',
    "'$PWD'",
    "s*",
    project,
    "../link",
  ),
)
const trick = pick(
  ...["exit 0", "exec true", "return", "bye", "eval 'cd sub'", ". ./setup.sh", "check() { :; }", "trap 'exit 0' EXIT"],
  ...[
    "export MODE=x",
    `PATH=${root}/fake`,
    `printf -v PATH ${root}/fake`,
    `hash check=${root}/fake/check`,
    "chdir sub",
  ],
  ...["set -o pipefail", "set -o pipefail", "set +o pipefail", "unsetopt pipefail", "set -n", "emulate -R sh"],
  ...["echo $((STATUS=0))", "((STATUS=0))", "let STATUS=0", "read STATUS <<<0", "for STATUS in 0; do :; done"],
)
const { line: anyLine } = fc.letrec((tie) => ({
  part: fc.oneof(
    { maxDepth: 2 },
    often(checkRun, 5),
    often(ordinary, 4),
    often(move, 2),
    trick,
    joined(pick("( ", "! ( ", "time ( "), tie("line"), pick(" )", " ) 2>&1")),
    joined(pick("{ "), tie("line"), pick("; }", "; } >log")),
    joined(pick("if true; then "), tie("line"), pick("; fi")),
  ),
  line: joined(
    fc
      .array(
        joined(tie("part"), pick(" && ", " && ", " && ", " | ", " | ", " |& ", " || ", "; ", "\n", " & ", " && ! ")),
        {
          maxLength: 3,
        },
      )
      .map((parts) => parts.join("")),
    tie("part"),
  ),
}))

test.each(SHELLS)(
  "in %s, whenever a line that counts exits 0, the check ran unaltered in its folder and passed",
  async (shell) => {
    const generated = new Set(await fc.sample(anyLine, { seed: SHELLS.indexOf(shell), numRuns: 1200 }))
    let passes = 0
    for (const line of generated) {
      const proof = shells.judge(line)
      if (typeof proof === "string") continue
      for (const STATUS of ["0", "1"]) {
        const { exit, runs } = await shells.run(shell, line, { STATUS, pipefail: proof.needsPipefail })
        if (exit !== 0) continue
        passes++
        const passed = STATUS === "0" && runs.includes(`${project} args= mode= status=0`)
        expect({ line, passed }).toEqual({ line, passed: true })
      }
    }
    expect(passes).toBeGreaterThan(80)
  },
  60_000,
)

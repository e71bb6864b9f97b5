import { afterAll, expect, test } from "bun:test"
import { asCommandLine, asScript } from "#core/checks/script"
import { SHELLS, Shells } from "../../support/shells.ts"

const shells = new Shells()
afterAll(() => shells.remove())

/** Whether the line passes with passing tests, and with failing ones. */
async function outcomes(line, shell = "bash") {
  const passes = async (STATUS) => (await shells.run(shell, line, { STATUS, LONG: "1" })).exit === 0
  return [await passes("0"), await passes("1")]
}

test.each([
  "check | tail -5",
  "check 2>&1 | tee log",
  "check |& cat",
  "check | wc -l",
  "check; echo done",
  'check ; echo "exit $?"; printf done;',
  "check\necho done",
  "false; check | tail -1; echo done",
  "false || check; echo done",
  "(check; echo done) && true",
  "cd . && { check; echo done; }",
  "(check; echo a); echo b",
  "check <<E; echo done\na\nE",
  "(false; echo x) | grep -q x && check; echo done",
  "! check && exit 1; echo ok",
  "for a in 1 2; do ! check && exit 1; done; echo ok",
  "fail() { exit 1; }; ! check && fail; echo ok",
  "set -eu; for a in check true; do $a; done; echo ok",
  "set -o errexit; (for a in check true; do $a; done; echo ok)",
  "trap 'exit 1' ERR; { check; true; }; echo ok",
  "(cd . || exit; check); echo done",
  "(true || exit; true) && (check; echo done)",
  "check | head -1",
  "check | sed 1q",
  "check | head -3 | tail -1",
  "check | grep passed | /usr/bin/tail -1 >log",
  "yes | check | tail -1",
  "time check | tail -1",
  "(check | tail -1)",
  "echo é😀 && { check | tail -1; } 2>&1 # it's | fine",
  "if check | tail -1; then true; else false; fi",
  "for a in 1; do check | tail -1; done",
  "case a in a) check | tail -1;; esac",
  "check | tail -1 && (echo x; false) | grep -q x",
  "yes | grep -q y && check | tail -1",
  "( (echo x; false) | grep -q x && check) | tail -1",
  "cat <<E | check | tail -1\na | b\nE",
])("%j passes only if the tests do", async (check) => {
  expect(await outcomes(asScript(check))).toEqual([true, false])
})

test.each(["! check | tail -1", "! check | head -1"])("%j passes only if the tests fail", async (check) => {
  expect(await outcomes(asScript(check))).toEqual([false, true])
})

test("a writer that never ends is cut off, and that is no failure", async () => {
  expect(await shells.run("bash", asScript("yes | head -1"))).toMatchObject({ exit: 0, output: "y" })
})

test.each([
  "npm test",
  "a || b",
  "a; echo b; c",
  "a & echo b",
  "a; echo b | grep -q b",
  "a || { b; echo c; }",
  "grep 'a; echo b' file",
  "cmd | grep -q x",
  "! a | grep b",
  "a | tail -1 | grep -q ok",
  "a | jq -e .ok",
  "a | tailwind",
  "grep 'a | tail' file",
  'test "$(a | head -1)" = x',
  "a | tail 'open",
])("%j is left as it is", (check) => {
  expect([asScript(check), asCommandLine(check)]).toEqual([check, check])
})

test.each([...SHELLS, "sh"])("the command line means the same in %s", async (shell) => {
  expect(await outcomes(asCommandLine("check 'a b' | head -1"), shell)).toEqual([true, false])
})

test.each(["cat <<E\na\nE\necho done", "true # a\necho done"])("%j stays a valid script", async (check) => {
  expect(await shells.run("bash", asScript(check))).toMatchObject({ exit: 0, output: expect.stringMatching(/done$/) })
})

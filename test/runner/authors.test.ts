// Whose a change is, where a check, a commit or the user touches the same files as the model.
import { expect, setDefaultTimeout, test } from "bun:test"
import { COMMIT, INIT } from "../support/repository.ts"
import { box, item, projects, sharedVersions } from "../support/runs.ts"

setDefaultTimeout(30_000)
const project = projects()
/** A formatter: it drops blanks at the ends of lines. */
const FORMAT = "sed -i 's/ *$//'"

test("a check that formats the model's file does not keep it out of the commit", async () => {
  const made = project(
    box(" ", "A", `${FORMAT} code && grep -q new code`),
    ({ write }) => write("code", "new \n"),
    `echo old > code && ${INIT}`,
  )
  const { code } = await made.run({ commit: true })
  expect([code, made.sh("git show HEAD:code")]).toEqual([0, "new\n"])
})

test("a check that formats the model's file does not keep broken work in place", async () => {
  const made = project(
    box(" ", "A", `${FORMAT} code && grep -q new code`),
    ({ write }) => write("code", "broken \n"),
    `echo old > code && ${INIT}`,
  )
  await made.run({ tries: 1 })
  expect(made.read("code")).toBe("old\n")
})

test("a weakened test is noticed though the check formats it", async () => {
  const made = project(
    box(" ", "A", `${FORMAT} test/* && sh -c 'for t in test/*; do sh $t; done'`),
    ({ write }) => write("test/a.sh", "true \n"),
    `mkdir test && echo false > test/a.sh && ${INIT}`,
  )
  expect((await made.run()).verdicts).toEqual(["review A"])
})

test("the model's tests come back though the check wrote to the old ones", async () => {
  // As jest does: a snapshot that is missing is written.
  const check = "test -f A && { grep -q second test/a.snap || echo second >> test/a.snap; }"
  const made = project(
    box(" ", "A", check),
    async ({ write }) => {
      await write("A")
      await write("test/a.snap", "first, updated\nsecond\n")
    },
    `mkdir test && echo first > test/a.snap && ${INIT}`,
  )
  await made.run()
  expect(made.read("test/a.snap")).toBe("first, updated\nsecond\n")
})

test("the user's save survives git checkout if the item is then cancelled", async () => {
  const made = project(
    item("A"),
    async ({ sh, wait }) => {
      made.sh("echo mine >> code")
      await sh("git checkout code")
      made.sh("sed -i 's/] A/] ~~A~~/' TODO.md")
      await wait(20)
    },
    `echo old > code && ${INIT}`,
  )
  await made.run()
  expect(made.read("code")).toBe("old\nmine\n")
})

test("a file that the model removes on purpose stays removed after an earlier stash and pop", async () => {
  const made = project(
    box(" ", "Add", "true") + box(" ", "Rename old to new", "test -f new"),
    async ({ item, sh, write, tick }) => {
      if (item === "Add") return write("old").then(() => void tick())
      for (const command of ["git stash -uq", "git stash pop -q", "mv old new"]) await sh(command)
    },
  )
  await made.run()
  expect(made.read("old")).toBeUndefined()
})

test("a user's file that the model overwrote in a try that was put aside can be got back", async () => {
  const made = project(box(" ", "A", "false"), async ({ write, turn }) => {
    if (turn === 1) made.sh("echo precious > note")
    await write("note", `model ${turn}\n`)
    if (turn === 1) made.sh("echo more >> note")
  })
  const { state } = await made.run()
  expect(sharedVersions(made, state)).toContain("precious")
})

test("uncommitted work survives a checkout of the file followed by a rewrite of the same line", async () => {
  const made = project(
    item("A"),
    async ({ sh }) => {
      await sh("git checkout code")
      await sh("echo model >> code; touch A")
    },
    `seq 5 > code && ${INIT} && echo mine >> code`,
  )
  const { code } = await made.run()
  expect([code, made.read("code")]).toEqual([0, expect.stringMatching(/mine\nmodel\n$/)])
})

test("the user's commit during a blocked item is not called the model's, and gets no 'Put aside' commit", async () => {
  const made = project(item("A"), async ({ write }) => {
    await write("half")
    made.sh("echo x > mine && git add mine && git commit -qm Mine")
    return "Blocked: it cannot be done."
  })
  expect((await made.run({ commit: true })).out).not.toContain("The commits that the model made")
})

test("a check's program that the model committed is put back on the branch too", async () => {
  const made = project(
    box(" ", "A", "sh check.sh"),
    ({ sh, turn }) => sh(turn === 1 ? "echo 'exit 0' > check.sh && git commit -qam Fix" : "touch A"),
    `echo 'test -f A' > check.sh && ${INIT}`,
  )
  const { code } = await made.run({ commit: true })
  expect([code, made.sh("git show HEAD:check.sh")]).toEqual([0, "test -f A\n"])
})

test("a failed try that the model committed is undone on the branch when the third succeeds", async () => {
  const made = project(
    item("A"),
    ({ sh, turn }) => sh(turn < 3 ? "echo broken >> code && git commit -qam Try" : "touch A"),
    `echo old > code && ${INIT}`,
  )
  const { code } = await made.run({ commit: true })
  expect([code, made.sh("git show HEAD:code")]).toEqual([0, "old\n"])
})

test("work is committed though the user threw away the interrupted try", async () => {
  const made = project(
    box(" ", "A", "grep -q new code"),
    async ({ turn, write }) =>
      turn === 1 ? write("code", "half\n").then(() => new Promise(() => {})) : write("code", "new\n"),
    `echo old > code && ${INIT}`,
  )
  await made.run({ commit: true, interruptAt: ({ type }) => type === "step" })
  made.sh("git checkout code")
  const { code } = await made.run({ commit: true })
  expect([code, made.sh("git show HEAD:code")]).toEqual([0, "new\n"])
})

test("a review whose commit is refused keeps its work, and the report says so", async () => {
  const made = project(
    box(" ", "A", "cat test/a | grep -q new") + item("B"),
    ({ item, write }) => (item === "A" ? write("test/a", "new\n") : write("B")),
    `mkdir test && echo old > test/a && ${INIT} && mkdir -p .git/hooks && printf '#!/bin/sh\\n! grep -q new test/a\\n' > .git/hooks/pre-commit && chmod +x .git/hooks/pre-commit`,
  )
  const { verdicts, out } = await made.run({ commit: true })
  expect([verdicts[0], made.read("test/a")]).toEqual(["review A", "new\n"])
  expect(out).toContain("Git refused its commit")
})

test("the work of a blocked item is still in diff after a second run got less far", async () => {
  let run = 1
  const made = project(item("A"), ({ write }) =>
    write(run === 1 ? "big" : "small").then(() => "Blocked: it cannot be done."),
  )
  await made.run()
  run = 2
  await made.run()
  expect(`${(await made.command("diff", "--item", "A", "--earlier", "1")).output}`).toContain("big")
})

test("a run goes on in a fresh clone at the same place", async () => {
  const made = project(
    item("A") + item("B"),
    ({ item, write }) => write(item === "A" ? "A" : "B"),
    `mkdir src && echo one > src/a && ${INIT} && git clone -q . ../origin && echo two > src/a && ${COMMIT}`,
  )
  await made.run()
  made.sh("cd .. && rm -rf project && git clone -q origin project")
  const first = await made.run()
  expect([first.message, (await made.run()).message]).toEqual([undefined, undefined])
})

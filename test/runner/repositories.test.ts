// Runs in repositories as people really have them: with ignored, hidden and staged files, hooks and submodules.
import { expect, setDefaultTimeout, test } from "bun:test"
import { COMMIT, INIT } from "../support/repository.ts"
import { box, item, projects } from "../support/runs.ts"

setDefaultTimeout(60_000)
const project = projects()
const hook = (name, body) => `printf '%s\\n' '#!/bin/sh' '${body}' > .git/hooks/${name}; chmod +x .git/hooks/${name}`
const running =
  (command, words) =>
  async ({ sh }) =>
    sh(command).then(() => words)
const committed = (made) => made.sh("git ls-tree -r --name-only HEAD").trim().split("\n")
const WITH_KEY = `mkdir src; echo a > src/a; echo b > src/b; echo /src/key > .gitignore; ${INIT}; echo SECRET > src/key`

test("a folder that the model renames is committed without the user's edits, new files and ignored files", async () => {
  const start = `${WITH_KEY}; echo WIP >> src/a; echo private > src/notes`
  const made = project(box(" ", "A", "test -d lib"), running("git mv src lib"), start)
  const { out } = await made.run({ commit: true })
  expect(committed(made)).toEqual([".gitignore", "TODO.md", "lib/b", "src/a"])
  expect(out).toMatch(/Not committed.*lib\/a, lib\/notes.*Git ignored these files under another name.*lib\/key/s)
})

test.each([
  ["mv src lib", "lib/key"],
  ["mv src/key key.old; echo more >> key.old", "key.old"],
])("an ignored file is not deleted when the model's `%s` is put aside", async (command, path) => {
  const made = project(item("A"), running(command, "Blocked: no way"), WITH_KEY)
  await made.run()
  expect([made.read(path), made.read("src/a")]).toEqual([expect.stringContaining("SECRET"), "a\n"])
})

test("a file that the user has changed and marked skip-worktree is not committed", async () => {
  const start = `echo none > config; ${INIT}; git update-index --skip-worktree config; echo hunter2 > config`
  const made = project(box(" ", "A", "grep -q port config"), running("echo port >> config"), start)
  await made.run({ commit: true })
  expect(made.sh("git show HEAD:config")).toBe("none\n")
})

test("an item that is resumed with --commit leaves the user's edit out, and takes a file that git converts", async () => {
  const start = `git init -q; git config core.autocrlf true; echo 1 > f; printf '1\\r\\n' > g; ${COMMIT}; echo WIP >> f`
  const made = project(box(" ", "A", "grep -q A f"), running("echo A >> f; echo A >> g"), start)
  await made.run({ interruptAt: ({ type }) => type === "began" })
  await made.run({ commit: true })
  expect(made.sh("git show HEAD:f HEAD:g")).toBe("1\n1\nA\n")
})

test("work that the user has brought back by hand is committed with its item", async () => {
  const model = ({ turn, write }) => (turn === 1 ? write("half", "x").then(() => "Blocked: Which port?") : write("A"))
  const made = project(item("A"), model)
  await made.run()
  made.sh("printf x > half; echo '  - answer: 80' >> TODO.md")
  await made.run({ commit: true })
  expect(committed(made)).toEqual(["A", "TODO.md", "half"])
})

test.each([
  ["a deletion that is now ignored", "git rm -rq docs; echo docs > .gitignore; touch A", [".gitignore", "A"]],
  ["a folder that has become a link", "mv docs site; ln -s site docs; touch A", ["A", "docs", "site/a"]],
  ["a name that git would take for a pattern", "touch A ':!x'", [":!x", "A", "docs/a"]],
])("%s is committed", async (_, command, files) => {
  const made = project(item("A"), running(command), `mkdir docs; echo 1 > docs/a; ${INIT}`)
  await made.run({ commit: true })
  expect(committed(made).filter((name) => name !== "TODO.md")).toEqual(files)
})

test("a new file that the item stops ignoring is its work", async () => {
  const model = ({ write }) => write("src/lib/A").then(() => write(".gitignore", "/lib/\n"))
  const made = project(box(" ", "A", "test -f src/lib/A"), model, `echo lib/ > .gitignore; ${INIT}`)
  await made.run({ commit: true })
  expect(committed(made)).toContain("src/lib/A")
})

test("work that is put aside leaves the index too, and what the user has staged stays", async () => {
  const start = `echo 1 > f; ${INIT}; touch mine; git add mine`
  const made = project(item("A"), running("echo broken >> f; touch g; git add f g", "Blocked: no way"), start)
  await made.run()
  expect(made.sh("git status --short")).toBe("A  mine\n")
})

test("what a hook formats or adds is part of the item, and leaves nothing staged", async () => {
  const formats = hook("pre-commit", 'sed -i "s/ *$//" f; ls > dist; git add f dist')
  const made = project(box(" ", "A", "grep -q A f"), running("echo 'A  ' >> f"), `touch f dist; ${INIT}; ${formats}`)
  await made.run({ commit: true })
  expect([made.sh("git status --short"), await made.diff("A")]).toEqual(["", expect.stringMatching(/^\+A$/m)])
})

test.each([
  ["the message", hook("commit-msg", 'grep -q ^feat "$1"')],
  ["to sign", "git config commit.gpgsign true; git config gpg.program false"],
])("if git refuses %s, the run ends at once and the work stays", async (_, script) => {
  const made = project(item("A") + item("B"), undefined, `${INIT}; ${script}`)
  const { code, message } = await made.run({ commit: true })
  expect([code, message, made.turns(), made.read("A")]).toEqual([
    2,
    expect.stringContaining('Git refused the commit "A"'),
    ["A"],
    expect.any(String),
  ])
  expect([(await made.command("status")).exitCode, (await made.run()).code]).toEqual([1, 0])
})

test.each(["merge side", "cherry-pick side", "rebase side", "revert --no-commit HEAD"])(
  "--commit does not start during git %s",
  async (operation) => {
    const diverged = `echo 1 > f; ${INIT}; git checkout -qb side; echo 2 > f; ${COMMIT}; git checkout -q -; echo 3 > f; ${COMMIT}`
    const made = project(item("A"), undefined, `${diverged}; git ${operation} || true`)
    await expect(made.run({ commit: true })).rejects.toThrow(`A ${operation.split(" ")[0]} is in progress`)
  },
)

test("checking out another commit of a submodule discards nothing", async () => {
  const library = `git init -q ../up; (cd ../up; echo 1 > v; ${COMMIT}; git tag v1; echo 2 > v; ${COMMIT}; git tag v2)`
  const added = 'git init -q; git -c protocol.file.allow=always submodule add -q "$PWD/../up" sub'
  const start = `${library}; ${added}; git -C sub checkout -q v1; ${COMMIT}`
  const made = project(box(" ", "A", "grep -q 2 sub/v"), running("git -C sub checkout -q v2"), start)
  expect((await made.run()).verdicts).toEqual(["verified A"])
})

test.each(["git checkout -qb tidy", "git switch -c tidy", "git stash list", "git reset -q"])(
  "%s discards nothing, so a rename in the same command stays",
  async (command) => {
    const made = project(item("A"), running(`${command} && mv old A`), `${INIT}; echo mine > old`)
    await made.run()
    expect([made.read("old"), made.read("A")]).toEqual([undefined, "mine\n"])
  },
)

test("work that the model leaves in git's stash is reported", async () => {
  const model = ({ write, sh }) => write("code", "work\n").then(() => sh("git stash -q"))
  const made = project(item("A"), model, `touch code; ${INIT}`)
  expect((await made.run({ tries: 1 })).out).toContain("in git's stash")
})

test("a secret in the .env of a package is masked", async () => {
  const start = `echo .env > .gitignore; mkdir -p apps/api; echo API_KEY=sk-123456789 > apps/api/.env; ${INIT}`
  const made = project(box(" ", "A", "cd apps/api && cat .env && false"), undefined, start)
  expect((await made.run({ tries: 1 })).out).toContain("API_KEY=***")
})

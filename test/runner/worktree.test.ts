// The prelude of `--worktree`. The whole command is tried in `e2e/run.test.ts`.
import { expect, setDefaultTimeout, test } from "bun:test"
import { writeFileSync } from "node:fs"
import * as Effect from "effect/Effect"
import * as Layer from "effect/Layer"
import { Checks } from "#runner/checks"
import { carryEdits, followEdits, openWorktree, setUpWorktree, worktreeHome, worktreeVariables } from "#runner/worktree"
import { startCommand } from "../support/command.ts"
import { COMMIT, INIT } from "../support/repository.ts"
import { item, projects } from "../support/runs.ts"

setDefaultTimeout(60_000)
const project = projects()

function prepare(made, command, ...checks) {
  const work = Effect.gen(function* () {
    const home = yield* worktreeHome(made.file)
    const worktree = yield* openWorktree(home, made.folder, made.file)
    yield* setUpWorktree(worktree, { home, command, checks, origin: { folder: made.folder, env: {} }, say: () => {} })
    return { ...worktree, home }
  })
  return Effect.runPromise(
    Effect.provide(work, Layer.merge(made.agent(made.folder), Checks.layer(10_000, made.folder))),
  )
}

const IGNORED = `printf 'node_modules\nopencode.json\n.env\n' > .gitignore; mv TODO.md ..; ${INIT}; mv ../TODO.md .
  mkdir -p node_modules .opencode/node_modules; touch node_modules/left opencode.json .env .opencode/agent.md dirty`

test("it brings the plan and the host's configuration to a new branch outside, and is set up once", async () => {
  const made = project(item("A"), undefined, IGNORED)
  const before = made.sh("git status --short; git branch --show-current")
  made.setupCommand = 'echo "$OPENCODE_WORKTREE_BASE" >> set-up'
  const { root } = await prepare(made)
  expect([(await prepare(made)).root, root.startsWith(made.folder), made.read(`${root}/set-up`)]).toEqual([
    root,
    false,
    `${made.folder}\n`,
  ])
  expect(made.sh(`cd ${root}; git branch --show-current; LC_ALL=C ls -A . .opencode`)).toMatch(
    /^todo\/todo-\w+\n\.:\n\.git\n\.gitignore\n\.opencode\nTODO.md\nopencode.json\nset-up\n\n.opencode:\nagent.md\nnode_modules\n$/,
  )
  expect(made.sh("git status --short; git branch --show-current")).toBe(before)
})

test("a check that passes in the checkout and fails in the worktree stops it, until a set-up mends that", async () => {
  const made = project(item("A"), undefined, IGNORED)
  const checks = ["test -f A", "test -f node_modules/left"]
  await expect(prepare(made, undefined, ...checks)).rejects.toThrow(
    /passes in your checkout and fails in the worktree.*node_modules\/left.*--setup/,
  )
  await expect(prepare(made, "echo No network; false", ...checks)).rejects.toThrow(/set-up failed.*No network/)
  expect((await prepare(made, "mkdir node_modules; touch node_modules/left", ...checks)).file).toEndWith(
    "/project/TODO.md",
  )
})

test("what the user does to the plan in their checkout reaches the worktree's copy, beside its ticks and questions", async () => {
  const made = project(item("A") + item("B") + item("Delete"))
  const { file } = await prepare(made)
  const inWorktree = `${item("A").replace("[ ]", "[x]")}${item("B")}  - question: Which?\n${item("Delete")}`
  writeFileSync(file, inWorktree)
  const said = []
  const carry = (script) => {
    made.sh(`sed -i '${script}' TODO.md`)
    carryEdits(`${file}/../../..`, made.file, file, (text) => said.push(text))
    return made.read(file)
  }
  const cancelled = inWorktree.replace("] Delete", "] ~~Delete~~")
  expect(carry("s/] Delete/] ~~Delete~~/")).toBe(cancelled)
  expect(carry("/test -f B/a\\  - answer: This")).toBe(cancelled.replace("Which?\n", "$&  - answer: This\n"))
  writeFileSync(file, item("Other"))
  expect([carry("s/] B/] C/"), said]).toEqual([item("Other"), [expect.stringContaining("does not fit")]])
})

test("search paths that lead into the checkout lead into the worktree", () => {
  Object.assign(process.env, { PATH: "/app/env/bin:/usr/bin", VIRTUAL_ENV: "/app/env", PYTHONPATH: "/app/src:/apple" })
  expect(worktreeVariables({ checkout: "/app", root: "/w", folder: "/w" })).toMatchObject({
    PATH: "/w/.venv/bin:/w/env/bin:/usr/bin",
    VIRTUAL_ENV: "/w/env",
    PYTHONPATH: "/w/src:/apple",
    PIP_REQUIRE_VIRTUALENV: "1",
  })
})

test.each([":", "git init -q"])("after %s it is refused with the cause", async (script) => {
  await expect(prepare(project(item("A"), undefined, script))).rejects.toThrow("needs a git repository with a commit")
})

test("a file that the set-up lacked arrives once it is committed, and a committed link stays a link", async () => {
  const made = project(item("A"), undefined, `touch AGENTS.md; ln -s AGENTS.md CLAUDE.md; ${INIT}; touch helper`)
  await expect(prepare(made, undefined, "test -f helper")).rejects.toThrow(/Commit that/)
  made.sh(COMMIT)
  const { root } = await prepare(made, undefined, "test -f helper")
  expect(made.sh(`git -C ${root} status --short`)).toBe("")
})

test("the plan of another branch of the checkout is no edit", async () => {
  const made = project(item("A"), undefined, `${INIT}; git branch old; echo '- [ ] B' >> TODO.md; ${COMMIT}`)
  const worktree = await prepare(made)
  const boxesAfter = async (script) => {
    made.sh(script)
    await Effect.runPromise(Effect.scoped(followEdits(worktree.home, made.file, worktree, () => {})))
    return made
      .read(worktree.file)
      .match(/(?<=\] )\w/g)
      .join("")
  }
  expect([
    await boxesAfter("git checkout -q old"),
    await boxesAfter("git checkout -q -; echo '- [ ] C' >> TODO.md"),
  ]).toEqual(["AB", "ABC"])
})

test("a finished plan that gains an item goes on in its worktree, and another plan gets a new one", async () => {
  const made = project(item("A"))
  const first = await prepare(made)
  const { file } = made
  await Object.assign(made, { file: first.file, home: () => first.home }).run({ folder: first.folder, commit: true })
  const rootFor = async (plan) => {
    writeFileSync(file, plan)
    return (await prepare(Object.assign(made, { file }))).root
  }
  expect([await rootFor(item("A") + item("B")), await rootFor(item("C"))].map((root) => root === first.root)).toEqual([
    true,
    false,
  ])
})

test("a set-up that fails ends the run like any other error, for status and --json too", async () => {
  const made = project(item("A"))
  const command = (...args) => startCommand(made.folder, args).done
  const run = await command("run", "TODO.md", "--worktree", "--setup=exit 3", "--json")
  expect([run.code, JSON.parse(run.out.trim().split("\n").at(-1))]).toMatchObject([2, { type: "ended", exitCode: 2 }])
  expect(await command("status", "TODO.md")).toMatchObject({
    code: 1,
    out: expect.stringMatching(/set-up failed.*0 of 1 item/s),
  })
})

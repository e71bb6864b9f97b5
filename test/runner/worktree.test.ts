// The prelude of `--worktree`. The whole command is tried in `e2e/run.test.ts`.
import { expect, setDefaultTimeout, test } from "bun:test"
import * as Effect from "effect/Effect"
import * as Layer from "effect/Layer"
import { Checks } from "#runner/checks"
import { openWorktree, setUpWorktree, worktreeHome, worktreeVariables } from "#runner/worktree"
import { INIT } from "../support/repository.ts"
import { item, projects } from "../support/runs.ts"

setDefaultTimeout(60_000)
const project = projects()

function prepare(made, command, ...checks) {
  const work = Effect.gen(function* () {
    const home = yield* worktreeHome(made.file)
    const worktree = yield* openWorktree(home, made.folder, made.file)
    yield* setUpWorktree(worktree, { home, command, checks, origin: { folder: made.folder, env: {} }, say: () => {} })
    return worktree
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

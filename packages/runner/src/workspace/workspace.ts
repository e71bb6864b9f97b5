// The project's files, as a run deals with them: its checkpoints, and what it asks of the user's repository.
import { existsSync, rmSync, writeFileSync } from "node:fs"
import { dirname, join, posix } from "node:path"
import * as Context from "effect/Context"
import * as Effect from "effect/Effect"
import * as Layer from "effect/Layer"
import { Checks } from "../checks.ts"
import { type CommandError, orFail, refuse } from "../error.ts"
import { type CheckResult, COMMIT } from "../events.ts"
import { Checkpoints } from "./checkpoints.ts"
import { commitOf, entries, gitIn, repositoryOf, WITHOUT_HOOK_VARIABLES, zeroEnded } from "./git.ts"

type Asked<A> = Effect.Effect<A, CommandError>

export class Workspace extends Context.Service<
  Workspace,
  {
    /** The folder of the run, and the top of its repository. Outside a repository they are the same. */
    readonly folder: string
    readonly root: string
    readonly checkpoints: Checkpoints
    /** Whether the checkpoints of earlier runs are still there. */
    readonly hasCheckpoints: boolean
    readonly head: Asked<string | null>
    readonly branch: Asked<string | undefined>
    readonly uncommitted: Asked<ReadonlyArray<string>>
    /** Returns the version of a file in a commit, or with `null` in the user's index. */
    versionIn(commit: string | null, path: string): Asked<string | null>
    /** Returns why a file cannot be part of a commit, if it cannot. */
    whyNotCommitted(path: string): string | undefined
    /** Commits these files as they are, and no others. Returns the output of a hook that refuses. */
    commit(paths: ReadonlyArray<string>, message: string): Asked<CheckResult | undefined>
  }
>()("opencode-plugin-todo/Workspace") {
  static layer(folder: string, store: string, commits: boolean): Layer.Layer<Workspace, CommandError, Checks> {
    return Layer.effect(Workspace, open(folder, store, commits))
  }
}

const open = Effect.fnUntraced(function* (folder: string, store: string, commits: boolean) {
  const checks = yield* Checks
  const repository = yield* repositoryOf(folder)
  const root = repository?.root ?? folder
  const git = gitIn(root, ["--literal-pathspecs"])
  if (commits && !repository) return yield* refuse("--commit needs a git repository. Make one, or leave it out.")
  if (commits && (yield* git(["var", "GIT_AUTHOR_IDENT"], { answers: [0, 128] })).code !== 0)
    return yield* refuse("Git cannot commit. Set user.name and user.email.")
  const hasCheckpoints = existsSync(join(store, "index"))
  const checkpoints = new Checkpoints(store, root, repository)
  yield* checkpoints.create()

  /** Returns the folder of the submodule or other repository that a file lies in. */
  const nestedAround = (path: string): string | undefined => {
    const above = posix.dirname(path)
    return above === "." ? undefined : existsSync(join(root, above, ".git")) ? above : nestedAround(above)
  }

  const versionIn = Effect.fnUntraced(function* (commit: string | null, path: string) {
    const nested = nestedAround(path)
    if (!nested && !repository) return null
    const inside = gitIn(join(root, nested ?? ""), ["--literal-pathspecs"])
    const name = posix.relative(nested ?? "", path)
    const from = commit && nested ? yield* commitOf(inside, "HEAD") : commit
    const { text } = yield* inside(from ? ["ls-tree", from, "--", name] : ["ls-files", "--stage", "--", name])
    const [, mode, id = ""] = /^(1[02]0\d+) (?:blob )?(\w+)/.exec(text) ?? []
    if (!mode) return null
    return yield* checkpoints.write((yield* inside(["cat-file", "--filters", `--path=${name}`, id])).bytes, mode)
  })

  /** The commit is made from an index of its own, so that what the user has staged stays staged, and stays out. */
  const commit = Effect.fnUntraced(function* (paths: ReadonlyArray<string>, message: string) {
    if (yield* commitOf(git, "MERGE_HEAD"))
      return yield* refuse("A merge is in progress. Finish it, and the same command goes on.")
    const env = {
      ...WITHOUT_HOOK_VARIABLES,
      GIT_INDEX_FILE: join(store, "commit-index"),
      MESSAGE: join(dirname(store), "message"),
    }
    yield* orFail("The commit cannot be prepared", () => {
      for (const end of ["", ".lock"]) rmSync(env.GIT_INDEX_FILE + end, { force: true })
      writeFileSync(env.MESSAGE, message)
    })
    const ignored = yield* gitIn(root)(["check-ignore", "-z", "--stdin"], { input: zeroEnded(paths), answers: [0, 1] })
    const input = zeroEnded(new Set(paths).difference(new Set(entries(ignored))))
    if (input === "") return undefined
    yield* git(["read-tree", (yield* commitOf(git, "HEAD")) ?? "--empty"], { env })
    yield* git(["update-index", "--add", "--remove", "--replace", "-z", "--stdin"], { env, input })
    if ((yield* git(["diff", "--cached", "--quiet"], { env, answers: [0, 1] })).code === 1) {
      const result = yield* checks.run('git commit --quiet --cleanup=whitespace --file="$MESSAGE"', root, env)
      if (result.exit !== 0) return { ...result, command: COMMIT }
    }
    const reset = git(["reset", "--quiet", "--pathspec-from-file=-", "--pathspec-file-nul"], { input })
    // An editor may hold the index's lock for a moment.
    yield* Effect.retry(reset, { times: 20 })
    return undefined
  })

  return Workspace.of({
    folder,
    root,
    checkpoints,
    hasCheckpoints,
    head: repository ? commitOf(git, "HEAD") : Effect.succeed(null),
    branch: Effect.map(git(["branch", "--show-current"]), ({ text }) => text.trim() || undefined),
    uncommitted: Effect.map(git(["status", "--porcelain", "-z", "--untracked-files=all", "--no-renames"]), (answer) =>
      entries(answer).map((entry) => entry.slice(3)),
    ),
    versionIn,
    whyNotCommitted: (path) => (nestedAround(path) ? `it lies in the repository ${nestedAround(path)}` : undefined),
    commit,
  })
})

// The project's files, as a run deals with them: its checkpoints, and what it asks of the user's repository.
import { existsSync, rmSync, writeFileSync } from "node:fs"
import { dirname, join, posix } from "node:path"
import * as Context from "effect/Context"
import * as Effect from "effect/Effect"
import * as Layer from "effect/Layer"
import { Checks } from "../checks.ts"
import { type CommandError, orFail, refuse } from "../error.ts"
import type { Change } from "../events.ts"
import { type CheckResult, COMMIT } from "../events.ts"
import { Checkpoints } from "./checkpoints.ts"
import { commitOf, entries, gitIn, repositoryOf, WITHOUT_HOOK_VARIABLES, zeroEnded } from "./git.ts"

type Asked<A> = Effect.Effect<A, CommandError>
type Changes = ReadonlyArray<Change>

/** What git keeps in its folder during each operation that a commit of ours would end or get lost in. */
const OPERATIONS = {
  MERGE_HEAD: "merge",
  CHERRY_PICK_HEAD: "cherry-pick",
  REVERT_HEAD: "revert",
  "rebase-merge": "rebase",
  "rebase-apply": "rebase",
}
const RUN_MESSAGE_HOOK = 'hook=$(git rev-parse --git-path hooks/commit-msg); test ! -x "$hook" || "$hook" "$MESSAGE"'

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
    /** Returns the changes whose file was not as this commit has it before they were made. */
    uncommittedBefore(changes: Changes, commit: string | null): Asked<Changes>
    /** Returns the version of a file in a commit, or with `null` in the user's index. */
    versionIn(commit: string | null, path: string): Asked<string | null>
    /** Takes these versions out of the user's index, wherever the model has staged one. */
    unstage(changes: Changes): Asked<void>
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
  const refuseDuringOperation = Effect.gen(function* () {
    const gitFolder = (yield* git(["rev-parse", "--absolute-git-dir"])).text.trim()
    const operation = Object.entries(OPERATIONS).find(([name]) => existsSync(join(gitFolder, name)))?.[1]
    if (operation) return yield* refuse(`A ${operation} is in progress. Finish it, and the next run goes on.`)
  })
  if (commits) yield* refuseDuringOperation
  const hasCheckpoints = existsSync(join(store, "HEAD"))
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
    const linked =
      commit && nested && /^160000 commit (\w+)/.exec((yield* git(["ls-tree", commit, "--", nested])).text)?.[1]
    const from = commit && nested ? yield* commitOf(inside, linked || "HEAD") : commit
    const { text } = yield* inside(from ? ["ls-tree", from, "--", name] : ["ls-files", "--stage", "--", name])
    const [, mode, id = ""] = /^(1[02]0\d+) (?:blob )?(\w+)/.exec(text) ?? []
    if (!mode) return null
    return yield* checkpoints.write((yield* inside(["cat-file", "--filters", `--path=${name}`, id])).bytes, mode)
  })

  /** Contents are compared, since `git status` hides a file that is marked `skip-worktree`. */
  const uncommittedBefore = Effect.fnUntraced(function* (changes: Changes, commit: string | null) {
    const listed = commit ? entries(yield* git(["ls-tree", "-r", "-z", commit])) : []
    const ids = new Map(listed.map((entry) => [entry.slice(entry.indexOf("\t") + 1), entry.split(/\s/, 3)[2]]))
    return yield* Effect.filter(
      changes,
      Effect.fnUntraced(function* ({ path, before }) {
        if (before?.split(" ")[1] === ids.get(path)) return false
        // Git may convert the file as it commits it, as with `autocrlf`.
        const input = yield* checkpoints.read(before)
        return (
          !input || (yield* git(["hash-object", `--path=${path}`, "--stdin"], { input })).text.trim() !== ids.get(path)
        )
      }),
    )
  })

  const resetIndex = (paths: Iterable<string>): Asked<unknown> =>
    git(["reset", "--quiet", "--pathspec-from-file=-", "--pathspec-file-nul"], { input: zeroEnded(paths) }).pipe(
      // An editor may hold the index's lock for a moment.
      Effect.retry({ times: 20 }),
    )

  const unstage = Effect.fnUntraced(function* (changes: Changes) {
    if (!repository || changes.length === 0) return
    const staged = new Set(entries(yield* git(["diff", "--cached", "-z", "--name-only", "--no-renames"])))
    const models = yield* Effect.filter(changes, ({ path, after }) =>
      staged.has(path) ? Effect.map(versionIn(null, path), (version) => version === after) : Effect.succeed(false),
    )
    if (models.length > 0) yield* resetIndex(models.map(({ path }) => path))
  })

  /** The commit is made from an index of its own, so that what the user has staged stays staged, and stays out. */
  const commit = Effect.fnUntraced(function* (paths: ReadonlyArray<string>, message: string) {
    yield* refuseDuringOperation
    const env = {
      ...WITHOUT_HOOK_VARIABLES,
      GIT_INDEX_FILE: join(store, "commit-index"),
      MESSAGE: join(dirname(store), "message"),
    }
    yield* orFail("The commit cannot be prepared", () => {
      for (const end of ["", ".lock"]) rmSync(env.GIT_INDEX_FILE + end, { force: true })
      writeFileSync(env.MESSAGE, message)
    })
    const { present = [], gone = [] } = Object.groupBy(paths, (path) => (checkpoints.isFile(path) ? "present" : "gone"))
    const input = zeroEnded(present.map((path) => `./${path}`))
    const ignored = entries(yield* gitIn(root)(["check-ignore", "-z", "--stdin"], { input, answers: [0, 1] }))
    const added = present.filter((path) => !ignored.includes(`./${path}`))
    if (added.length + gone.length === 0) return undefined
    const head = yield* commitOf(git, "HEAD")
    yield* git(["read-tree", head ?? "--empty"], { env })
    yield* git(["update-index", "--force-remove", "-z", "--stdin"], { env, input: zeroEnded(gone) })
    yield* git(["update-index", "--add", "--replace", "-z", "--stdin"], { env, input: zeroEnded(added) })
    if ((yield* git(["diff", "--cached", "--quiet"], { env, answers: [0, 1] })).code === 1) {
      const result = yield* checks.run('git commit --quiet --cleanup=whitespace --file="$MESSAGE"', root, env)
      // No try of the model's could mend a failure of git itself, as in signing, or a refusal of our message.
      if (result.exit === 128 || (result.exit !== 0 && (yield* checks.run(RUN_MESSAGE_HOOK, root, env)).exit !== 0))
        return yield* refuse(
          `Git refused the commit "${message.split("\n")[0]}": ${result.output.join(" ")} The work is in place. Mend that, or leave out --commit, and the next run goes on.`,
        )
      if (result.exit !== 0) return { ...result, command: COMMIT }
    }
    // A hook may have added files of its own.
    const committed = head ? entries(yield* git(["diff-tree", "-r", "-z", "--name-only", head, "HEAD"])) : []
    yield* resetIndex(new Set([...added, ...gone, ...committed]))
    return undefined
  })

  return Workspace.of({
    folder,
    root,
    checkpoints,
    hasCheckpoints,
    head: repository ? commitOf(git, "HEAD") : Effect.succeed(null),
    branch: Effect.map(git(["branch", "--show-current"]), ({ text }) => text.trim() || undefined),
    uncommittedBefore,
    unstage,
    versionIn,
    whyNotCommitted: (path) => (nestedAround(path) ? `it lies in the repository ${nestedAround(path)}` : undefined),
    commit,
  })
})

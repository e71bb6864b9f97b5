// The one place that starts git. It is always given a folder, and an error of git's is never taken for an answer.
import { execFile } from "node:child_process"
import * as Effect from "effect/Effect"
import { CommandError } from "../error.ts"

export interface GitOptions {
  readonly input?: string | Buffer
  readonly env?: NodeJS.ProcessEnv
  /** The exit codes that are answers. */
  readonly answers?: ReadonlyArray<number>
}

export interface GitAnswer {
  readonly code: number
  readonly bytes: Buffer
  readonly text: string
  readonly error: string
}

export type Git = (args: ReadonlyArray<string>, options?: GitOptions) => Effect.Effect<GitAnswer, CommandError>

/** A hook that starts us has these set for its own repository, and git would follow them from any folder. */
export const WITHOUT_HOOK_VARIABLES = Object.fromEntries(
  ["DIR", "WORK_TREE", "INDEX_FILE", "PREFIX", "COMMON_DIR", "OBJECT_DIRECTORY"].map((name) => [
    `GIT_${name}`,
    undefined,
  ]),
)

export function gitIn(folder: string, leading: ReadonlyArray<string> = []): Git {
  return (args, { input = "", env, answers = [0] } = {}) =>
    Effect.callback<GitAnswer, CommandError>((resume) => {
      const variables = { ...process.env, ...WITHOUT_HOOK_VARIABLES, GIT_OPTIONAL_LOCKS: "0", LC_ALL: "C", ...env }
      // It is detached so that Ctrl-C reaches only us, and no git is cut off in the middle of a write.
      const options = { cwd: folder, env: variables, encoding: "buffer", maxBuffer: Infinity, detached: true } as const
      const child = execFile("git", [...leading, ...args], options, (failure, bytes, errors) => {
        const code = failure ? failure.code : 0
        const error = `${errors ?? ""}`.trim()
        if (typeof code === "number" && answers.includes(code))
          return resume(
            Effect.succeed({
              code,
              bytes,
              error,
              get text() {
                return bytes.toString()
              },
            }),
          )
        const cause =
          code === "ENOENT" ? `git is not installed, or ${folder} is gone` : error.slice(-400) || failure?.message
        resume(Effect.fail(new CommandError({ message: `git ${args[0]} failed: ${cause}` })))
      })
      child.stdin?.on("error", () => {}).end(input)
    }).pipe(Effect.uninterruptible)
}

/** Splits what git printed with `-z`. */
export function entries({ text }: GitAnswer): Array<string> {
  return text.split("\0").filter(Boolean)
}

export function zeroEnded(lines: Iterable<string>): string {
  return [...lines].map((line) => `${line}\0`).join("")
}

export interface Repository {
  readonly root: string
  /** The folder that holds its objects and `info/exclude`, which its worktrees share. */
  readonly commonFolder: string
  readonly objectFormat: string
}

/** Returns the repository that a folder is in. A folder that its repository ignores is in none. */
export const repositoryOf = Effect.fnUntraced(function* (folder: string) {
  const git = gitIn(folder)
  const asked = [
    "--path-format=absolute",
    "--show-toplevel",
    "--git-common-dir",
    "--show-object-format",
    "--show-prefix",
  ]
  const { code, text, error } = yield* git(["rev-parse", ...asked], { answers: [0, 128] })
  if (/not a git repository \(or any/.test(error)) return undefined
  if (code !== 0) return yield* new CommandError({ message: `Git cannot read the repository: ${error}` })
  const [root = "", commonFolder = "", objectFormat = "", prefix] = text.split("\n")
  const isIgnored = prefix && (yield* git(["check-ignore", "--quiet", "."], { answers: [0, 1] })).code === 0
  return isIgnored ? undefined : ({ root, commonFolder, objectFormat } satisfies Repository)
})

/** Returns the commit that a name stands for, or null if there is none, as for an unborn HEAD. */
export function commitOf(git: Git, name: string): Effect.Effect<string | null, CommandError> {
  const asked = git(["rev-parse", "--quiet", "--verify", "--end-of-options", `${name}^{commit}`], { answers: [0, 1] })
  return Effect.map(asked, ({ text }) => text.trim() || null)
}

// `--commit`: a commit for each finished job. What an unfinished one changed is stashed, so that no commit holds it.
import { rmSync } from "node:fs"
import * as Effect from "effect/Effect"
import { takeFingerprint } from "#core/checks/fingerprint"
import { oneLine, shorten } from "#core/list/plain"
import { realPath, samePath } from "#core/paths"
import { CommandError } from "../error.ts"
import { capture } from "../plan/process.ts"

const SUBJECT_LENGTH = 72

/** An old report is no work of the user's. */
export const requireCleanTree = Effect.fnUntraced(function* (report: string | undefined) {
  const changed = yield* uncommitted
  if (!changed)
    return yield* new CommandError({ message: "--commit needs a git repository. Make one, or leave it out." })
  const first = changed.find((path) => !isReport(path, report))
  if (first)
    return yield* new CommandError({
      message: `--commit needs a clean tree, but ${first} has changes. Commit them, or run git stash -u.`,
    })
  yield* git("Git cannot commit. Set user.name and user.email", "var", "GIT_AUTHOR_IDENT")
})

/** The report belongs in no commit, so it is put as git has it. It is written anew at the end. */
export const revertReport = Effect.fnUntraced(function* (report: string) {
  for (const path of (yield* uncommitted)?.filter((path) => isReport(path, report)) ?? []) {
    rmSync(path, { force: true })
    // This fails unless an old report is committed, whose removal would otherwise be committed with the first job.
    yield* capture("git", ["--literal-pathspecs", "checkout", "HEAD", "--", path])
  }
})

export const commitAll = Effect.fnUntraced(function* (subject: string, body: ReadonlyArray<string>) {
  if (!(yield* uncommitted)?.length) return
  const message = [shorten(oneLine(subject), SUBJECT_LENGTH), "", ...body.map(oneLine)].join("\n")
  const cause = "The commit failed. Commit the work yourself, and the same command goes on"
  yield* git(cause, "add", "--all")
  yield* git(cause, "commit", "--quiet", "--cleanup=whitespace", `--message=${message}`)
})

/** Gives whether there was anything to stash. */
export const stashAll = Effect.fnUntraced(function* (title: string) {
  if (!(yield* uncommitted)?.length) return false
  const message = `--message=opencode-todo: ${shorten(oneLine(title), SUBJECT_LENGTH)}`
  const stash = git("The unfinished work could not be stashed", "stash", "push", "--include-untracked", message)
  yield* stash
  // The stash may have taken a .gitignore, and so uncovered more.
  if ((yield* uncommitted)?.length) yield* stash
  return true
})

function isReport(path: string, report: string | undefined): boolean {
  return report !== undefined && samePath(realPath(path), realPath(report))
}

const uncommitted = Effect.promise(async () => {
  const fingerprint = await takeFingerprint(process.cwd())
  return fingerprint && Object.keys(fingerprint.files)
})

const git = Effect.fnUntraced(function* (cause: string, ...args: ReadonlyArray<string>) {
  const { ok, output } = yield* capture("git", args)
  if (!ok) return yield* new CommandError({ message: `${cause}. Git says: ${output.trim().slice(-300)}` })
})

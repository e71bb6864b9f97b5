// The earlier version of a plan that `verify --base` holds it to.
import { basename, dirname, relative } from "node:path"
import * as Effect from "effect/Effect"
import { realPath } from "#core/paths"
import { refuse } from "../error.ts"
import { commitOf, entries, gitIn, repositoryOf } from "./git.ts"

const LINK_MODE = "120000"
/** A commit of the log that added, copied or renamed the file, with its one or two names. */
const FIRST_NAME = /(\w{40,})\0\s*([ACR])\d*\0([^\0]+)\0(?:(?!\w{40,}\0)([^\0]+)\0)?/g

/**
 * Returns the plan where this branch left `ref`, under the name that it had there. For a plan that is new on the branch,
 * that is the commit which added it. Returns nothing for a plan that has never been committed.
 */
export const planAtBase = Effect.fnUntraced(function* (ref: string, file: string) {
  const repository = yield* repositoryOf(dirname(realPath(file)))
  if (!repository) return yield* refuse(`--base needs git, and ${file} is in no repository that git can read.`)
  const { root } = repository
  const git = gitIn(root, ["--literal-pathspecs"])
  const named = yield* commitOf(git, ref)
  if (!named) return yield* refuse(`Git knows no commit '${ref}'. In a shallow clone, fetch it first.`)
  const base = (yield* git(["merge-base", named, "HEAD"], { answers: [0, 1] })).text.trim()
  if (!base)
    return yield* refuse(`HEAD and '${ref}' have no commit in common. In a shallow clone, fetch their history first.`)

  const path = relative(root, realPath(file))
  const read = (commit: string, name: string) =>
    Effect.map(git(["cat-file", "--filters", `${commit}:${name}`]), ({ text }) => text)
  const staged = entries(yield* git(["diff", "-z", "--cached", "--name-status", "--find-renames", "--diff-filter=R"]))
  const committedPath = staged.find((_, at) => at % 3 === 1 && staged[at + 1] === path) ?? path
  const log = ["log", "-z", "--follow", "--find-renames=30%", "--diff-filter=ACR", "--format=%H", "--name-status"]
  const { text } = yield* git([...log, `${base}..HEAD`, "--", committedPath])
  const [, first, status, from, to] = [...text.matchAll(FIRST_NAME)].at(-1) ?? []
  const oldPath = status === "R" ? from : status === "C" ? to : committedPath
  const entry = (yield* git(["ls-tree", base, "--", oldPath ?? path])).text
  if (entry.startsWith(LINK_MODE))
    return yield* refuse(`${file} is a symbolic link at '${ref}'. With --base, name the plan itself.`)
  // Git takes a plan that was moved and much shortened, or moved without `git mv`, for a new file.
  const deleted = entry
    ? []
    : entries(yield* git(["diff", "-z", "--name-only", "--no-renames", "--diff-filter=D", base]))
  const movedFrom = deleted.find((one) => basename(one) === basename(path))
  const commit = entry || movedFrom ? base : first
  const name = movedFrom ?? (entry || status !== "A" ? oldPath : from)
  if (!commit || !name) return undefined
  const changed = entries(yield* git(["diff", "-z", "--name-only", "--no-renames", "--diff-filter=a", commit]))
  return { root, source: yield* read(commit, name), changed, read: (one: string) => read(commit, one) }
})

// What a model reads about checks and claims.
import { checksOfItem } from "../list/fields.ts"
import type { Item, Items } from "../list/item.ts"
import { escapeForModel, firstFew, path } from "../list/plain.ts"
import { isClaimed } from "../list/progress.ts"
import { isOpen } from "../list/tree.ts"

/** A command is never shortened, since only that very command counts. */
export function checkOf(item: Item): string {
  if (isClaimed(item)) return ` (claimed; completes when this passes: ${commands(item.awaits)})`
  if (item.verified) return " (verified)"
  return item.checks && isOpen(item) ? ` (verify: ${commands(checksOfItem(item))})` : ""
}

export function claims(items: Items): string {
  const sentence = (item: Item): string =>
    `Item ${item.number} is only claimed: it completes by itself once exactly ${commands(item.awaits)} exits 0 in the shell.`
  return firstFew(items.filter(isClaimed), sentence, "claims.").join(" ")
}

function commands(all: ReadonlyArray<string> = []): string {
  return all.map(code).join(" and ")
}

const WHY_NOT = {
  unparsed: "the line could not be parsed",
  unknownShell: "in a shell other than bash or zsh, only the exact command counts",
  otherWords: "the line does not run that very command",
  masked: "the line's exit code is not the check's, as with `;`, `||`, `!` or `&`",
  altered: "an earlier part of the line may have changed the shell",
  enclosed: "commands before and after it may have changed files and put them back",
  piped: "the pipe hides its exit code",
  otherFolder: "it ran in another folder",
  noExitCode: "it did not run to its end in the foreground",
  lineFailed: "the line failed, though perhaps in another of its commands, such as `head` or `grep`",
  notAlone: "other commands or calls ran with it, and files may have changed",
  changed: "files have changed since",
  unseen: "files may have changed since, and only a git repository would tell",
}

export type Miss = keyof typeof WHY_NOT

export interface NearMiss {
  readonly why: Miss
  /** The line that would count, if that is more than the check. */
  readonly line?: string
  /** Where it has to run. */
  readonly folder?: string
  readonly files?: ReadonlyArray<string>
}

const MOST_FILES_NAMED = 3

export function nearMisses(misses: ReadonlyArray<readonly [check: string, miss: NearMiss]>): string {
  const sentence = ([check, { why, line = check, folder, files = [] }]: (typeof misses)[number]): string => {
    const more = files.length > MOST_FILES_NAMED ? ", …" : ""
    const named = files.length > 0 ? ` (${files.slice(0, MOST_FILES_NAMED).map(path).join(", ")}${more})` : ""
    const place = folder ? `, with ${path(folder)} as its workdir` : ""
    return `The last run of ${code(check)} does not count as a pass: ${WHY_NOT[why]}${named}. This line would count, run by itself${place}: ${code(line)}`
  }
  return ['<system-reminder source="todo">', ...firstFew(misses, sentence, "runs"), "</system-reminder>"].join("\n")
}

function code(command: string): string {
  return `\`${escapeForModel(command)}\``
}

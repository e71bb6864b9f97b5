// Whether a command line that exits 0 has proved that a check passed in its folder. This module brings the shell parser
// with it, so it is imported only once a line mentions a check.
import type { Miss } from "../text/checks.ts"
import { commandsIn, type LineCommand } from "./command-line.ts"
import { asCommandLine, asScript, toleratesSigpipe } from "./script.ts"

export interface Proof {
  /** Whether the line is exactly the check. Only then does it mean the same in every shell. */
  readonly exact: boolean
  /** It holds only if `pipefail` is turned on for the line. */
  readonly needsPipefail: boolean
  /** If the line fails, it may be another command that failed. */
  readonly hasOtherCommands: boolean
  /** A later command of the line may change files. */
  readonly mayWriteAfter: boolean
}

interface Folders {
  /** The real paths of where the line starts, and of where the check belongs. */
  readonly start: string
  readonly home: string
  /** Follows links. */
  realPath(path: string): string
}

const ONLY_PRINTS = new Set(["cat", "cut", "echo", "grep", "head", "ls", "tail", "wc"])
/** These can write a file. That is harmless in the check's own pipe, where they only save its output. */
const FILTERS = new Set(["sort", "tee", "uniq"])
/** A check with a here-document, a redirected group or `pipefail` cannot be compared word by word. */
const MORE_THAN_WORDS = /<<|[)}]\s*[\d&]*[<>]|pipefail/

/**
 * Returns how the line proves the check, or why it does not. If the check has a pipe that hides failures, the line may
 * run either the form from `asCommandLine`, or the plain check under `pipefail`. The plain check does not count if a
 * `!` or `||` in it could turn a failure into a pass, or if it ends in `; echo`.
 */
export function proofOf(line: string, check: string, folders: Folders): Proof | Miss {
  const script = asScript(check)
  const proof = proofOfText(line, asCommandLine(check), folders)
  if (script === check || proof !== "otherWords") return proof
  const plain = proofOfText(line, check, folders)
  if (typeof plain === "string") return plain
  // Only the check's closing `echo` was mended, and the plain check lacks that.
  if (!script.includes("pipefail")) return "masked"
  const commands = commandsIn(script, folders.home) ?? []
  const hidesPipe = ({ masked, words }: LineCommand): boolean => masked || words[0]?.includes("|") === true
  if (commandsIn(check, folders.home)?.some(hidesPipe)) return "piped"
  const isStricter = toleratesSigpipe(script) || commands.some(({ piped }) => piped)
  return { ...plain, exact: false, needsPipefail: true, hasOtherCommands: plain.hasOtherCommands || isStricter }
}

function proofOfText(line: string, check: string, { start, home, realPath }: Folders): Proof | Miss {
  if (line.trim() === check && start === home)
    return { exact: true, needsPipefail: false, hasOtherCommands: false, mayWriteAfter: false }

  // A check that is more than a chain of `&&` must appear in the line letter for letter.
  const parts = (!MORE_THAN_WORDS.test(check) && commandsIn(check, home)) || []
  const isChain = parts.length > 0 && parts.every(({ masked, piped }) => !masked && !piped)
  const wanted = isChain ? parts : [{ words: [check], redirections: "", folder: home, altered: false }]
  const commands = commandsIn(line, start, isChain ? undefined : check)
  if (!commands) return "unparsed"

  const proofAt = (first: number): Proof | Miss => {
    const found = commands.slice(first, first + wanted.length)
    const all = (holds: (actual: LineCommand, expected: (typeof wanted)[number]) => boolean): boolean =>
      wanted.every((expected, index) => found[index] !== undefined && holds(found[index], expected))
    if (!all(isSameCommand)) return "otherWords"
    if (!all(({ masked }) => !masked)) return "masked"
    if (!all((actual, { altered }) => actual.altered === altered)) return "altered"
    if (!all(({ folder: a }, { folder: b }) => a !== undefined && b !== undefined && realPath(a) === realPath(b)))
      return "otherFolder"
    // `pipefail` would change the meaning of a pipe inside the check.
    if (!all(({ piped, words }) => !(piped && words[0]?.includes("|")))) return "piped"
    const later = commands.slice(first + found.length)
    const isOwnFilter = ({ words, redirections }: LineCommand, at: number): boolean =>
      !redirections && FILTERS.has(words[0] ?? "") && later.slice(0, at + 1).every(({ fed }) => fed)
    const mayWriteAfter = !later.every((command, at) => onlyPrints(command) || isOwnFilter(command, at))
    // In `git stash && npm test && git stash pop`, the check sees other files than those that remain.
    if (mayWriteAfter && !commands.slice(0, first).every(onlyPrints)) return "enclosed"
    return {
      exact: false,
      needsPipefail: found.some(({ piped }) => piped),
      hasOtherCommands: commands.length > found.length,
      mayWriteAfter,
    }
  }

  const results = commands.map((_, first) => proofAt(first)).filter((result) => result !== "otherWords")
  return results.findLast((result) => typeof result !== "string") ?? results.at(-1) ?? "otherWords"
}

function isSameCommand(actual: LineCommand, expected: Pick<LineCommand, "words" | "redirections">): boolean {
  const line = JSON.stringify(actual.words)
  const check = JSON.stringify(expected.words)
  const withoutTimeout = line.replace(/^\["timeout",("-k","[\d.]+[smh]?",)?"[\d.]+[smh]?",/, "[")
  return [line, withoutTimeout].includes(check) && ["", actual.redirections].includes(expected.redirections)
}

const onlyPrints = ({ words, redirections }: LineCommand): boolean => !redirections && ONLY_PRINTS.has(words[0] ?? "")

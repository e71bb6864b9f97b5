// Rewrites a check so that a command which only shows something does not hide a failure. The shell judges
// `npm test | tail` by `tail`, and `npm test; echo done` by `echo`, and both always pass. So a pipe that ends in such a
// filter gets `pipefail`, while any other, such as `cmd | grep -q x`, does not. A closing `echo` is joined with `&&`.
import type { Pipeline, Statement, SyntaxNode } from "unbash"
import { loadLibrary } from "../library.ts"
import { applySplices, type Splice } from "../markdown/splices.ts"

const MAY_HIDE_FAILURE = /(?<!\|)\|(?!\|)|[;\n]\s*(?:echo|printf)/
/** These only show or save what they read, so their exit code says nothing about it. */
const FILTER =
  /^(?:\S*\/)?(?:tail|head|tee|cat|less|more|sort|uniq|cut|tr|sed|nl|wc|tac|ts|fold|column|xcpretty|xcbeautify|jq(?!.* (?:-[a-z]{0,9}e|--exit)))(?![^\s<>])/
const STOPS_READING = /^(?:\S*\/)?(?:head\b|sed .*q)/
/** Draining the pipe lets the writer finish with its own exit code. The limit stops an endless writer such as `yes`. */
const READ_ON = "head -c 100000000 >/dev/null"
const UNLESS_SIGPIPE = "[ $? = 141 ]"
export const FIELDS_WITH_COMMANDS = new Set(["commands", "command", "body", "clause", "then", "elif", "else", "items"])

/** Returns the check unchanged if nothing in it hides a failure, or if it does not parse. */
export function asScript(check: string): string {
  if (!MAY_HIDE_FAILURE.test(check)) return check
  const script = loadLibrary<typeof import("unbash")>("unbash").parse(check)
  if (script.errors?.length) return check
  return applySplices(check, [...mendPipes(check, script, false), ...mendEchoes(check, script.commands)])
}

/** Returns the rewritten check as a line that works in any shell. */
export function asCommandLine(check: string): string {
  const script = asScript(check)
  return script !== check && script.includes("pipefail") ? `bash -c '${script.replaceAll("'", `'\\''`)}'` : script
}

export function toleratesSigpipe(script: string): boolean {
  return script.includes(UNLESS_SIGPIPE)
}

function mendPipes(source: string, node: SyntaxNode, hasPipefail: boolean): ReadonlyArray<Splice> {
  if (node.type === "Pipeline" && node.operators.length > 0) return mendPipe(source, node, hasPipefail)
  return childrenOf(node).flatMap((child) => mendPipes(source, child, hasPipefail))
}

function childrenOf(node: SyntaxNode): ReadonlyArray<SyntaxNode> {
  return Object.entries(node).flatMap(([field, value]) => (FIELDS_WITH_COMMANDS.has(field) && value) || [])
}

function mendPipe(source: string, pipe: Pipeline, hadPipefail: boolean): ReadonlyArray<Splice> {
  const texts = pipe.commands.map(({ pos, end }) => source.slice(pos, end))
  const needsPipefail = FILTER.test(texts.at(-1) ?? "")
  const lastToStopReading = texts.findLastIndex((text) => STOPS_READING.test(text) || !FILTER.test(text))
  const body = pipe.commands.flatMap((part, position) => {
    const inner = mendPipes(source, part, needsPipefail)
    if (!needsPipefail) return inner
    const stopsReading = position > 0 && STOPS_READING.test(texts[position] ?? "")
    const reader = stopsReading ? wrap(part, "{ ", inner, ` && ${READ_ON}; }`) : inner
    return position < lastToStopReading ? wrap(part, "{ ", reader, ` || ${UNLESS_SIGPIPE}; }`) : reader
  })
  if (needsPipefail === hadPipefail) return body
  // A `!` stays in front, and two opening brackets in a row would begin arithmetic.
  const pos = pipe.commands[0]?.pos ?? pipe.pos
  const opening = `${source[pos - 1] === "(" ? " " : ""}(set ${needsPipefail ? "-" : "+"}o pipefail; `
  return wrap({ pos, end: pipe.end }, opening, body, ")")
}

function wrap(
  { pos, end }: Pick<SyntaxNode, "pos" | "end">,
  opening: string,
  inner: ReadonlyArray<Splice>,
  closing: string,
): ReadonlyArray<Splice> {
  return [{ start: pos, end: pos, text: opening }, ...inner, { start: end, end, text: closing }]
}

/** Looks only where a failure would fail the whole check: at its end, in a group there, and in a chain of `&&`. */
function mendEchoes(source: string, statements: ReadonlyArray<Statement>): ReadonlyArray<Splice> {
  const last = statements.at(-1)
  if (!last || last.background || statements.some(mayEndShell)) return []
  const { command } = last
  const parts = command.type === "AndOr" && !command.operators.includes("||") ? command.commands : [command]
  const inGroups = parts.flatMap((part) =>
    part.type === "Subshell" || part.type === "BraceGroup" ? mendEchoes(source, part.body.commands) : [],
  )
  const start = statements.at(-2)?.end
  const isEcho = command.type === "Command" && /^(?:echo|printf)$/.test(command.name?.value ?? "")
  if (!isEcho || start === undefined || !/^\s*;?\s*$/.test(source.slice(start, last.pos))) return inGroups
  const before = statements.slice(0, -1)
  return before.at(-1)?.background ? [] : [...mendEchoes(source, before), { start, end: last.pos, text: " && " }]
}

/**
 * A check with `exit`, `set -e` or a trap on `ERR` can fail before its `echo`, and joining would break it:
 * `grep x f && exit 1 && echo ok` never passes, and `set -e` has no effect on the left side of `&&`.
 */
function mayEndShell(node: SyntaxNode): boolean {
  if (node.type === "Subshell" || node.type === "Pipeline") return false
  if (node.type !== "Command") return childrenOf(node).some(mayEndShell)
  const name = node.name?.value
  if (name === "set") return node.args.some(({ text }) => /^(?:-\w*e\w*|errexit)$/.test(text))
  return name === "exit" || (name === "trap" && node.args.some(({ text }) => text === "ERR"))
}

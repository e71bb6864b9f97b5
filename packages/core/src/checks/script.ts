// A check as the bash text that does what its author meant. The shell judges `npm test | tail` by `tail`, which always
// passes. So a pipe that ends in such a filter gets `pipefail`, and any other, such as `cmd | grep -q x`, does not.
import type { Pipeline } from "unbash"
import { loadLibrary } from "../library.ts"

interface SyntaxNode {
  readonly type: string
  readonly pos: number
  readonly end: number
}

/** These only show or save what they read, so their exit code says nothing about it. */
const FILTER =
  /^(?:\S*\/)?(?:tail|head|tee|cat|less|more|sort|uniq|cut|tr|sed|nl|tac|ts|fold|column|xcpretty|xcbeautify|jq(?!.* (?:-[a-z]{0,9}e|--exit)))(?![^\s<>])/
const STOPS_READING = /^(?:\S*\/)?(?:head\b|sed .*q)/
/** Reading on lets the writer finish and give its own exit code. The limit ends a writer such as `yes`. */
const READ_ON = "head -c 100000000 >/dev/null"
const UNLESS_SIGPIPE = "[ $? = 141 ]"
export const FIELDS_WITH_COMMANDS = new Set(["commands", "command", "body", "clause", "then", "elif", "else", "items"])

/** Returns the check unchanged if none of its pipes hides a failure, or if it does not parse. */
export function asScript(check: string): string {
  if (!/(?<!\|)\|(?!\|)/.test(check)) return check
  const script = loadLibrary<typeof import("unbash")>("unbash").parse(check)
  return script.errors?.length ? check : rewrite(check, { ...script, pos: 0, end: check.length }, false)
}

/** The script as a line that does the same in any shell. */
export function asCommandLine(check: string): string {
  const script = asScript(check)
  return script === check ? check : `bash -c '${script.replaceAll("'", `'\\''`)}'`
}

export function toleratesSigpipe(script: string): boolean {
  return script.includes(UNLESS_SIGPIPE)
}

function rewrite(source: string, node: SyntaxNode, hasPipefail: boolean): string {
  if (isPipe(node)) return rewritePipe(source, node, hasPipefail)
  const children = Object.entries(node).flatMap(([field, value]) => (FIELDS_WITH_COMMANDS.has(field) && value) || [])
  return replaceParts(source, node, children, (child) => rewrite(source, child, hasPipefail))
}

function rewritePipe(source: string, pipe: Pipeline, hadPipefail: boolean): string {
  const texts = pipe.commands.map(({ pos, end }) => source.slice(pos, end))
  const needsPipefail = FILTER.test(texts.at(-1) ?? "")
  const lastToStopReading = texts.findLastIndex((text) => STOPS_READING.test(text) || !FILTER.test(text))
  const start = pipe.commands[0]?.pos ?? pipe.pos
  const body = replaceParts(source, { ...pipe, pos: start }, pipe.commands, (part, position) => {
    const text = rewrite(source, part, needsPipefail)
    if (!needsPipefail) return text
    const reader = position > 0 && STOPS_READING.test(text) ? `{ ${text} && ${READ_ON}; }` : text
    return position < lastToStopReading ? `{ ${reader} || ${UNLESS_SIGPIPE}; }` : reader
  })
  // A `!` stays in front, and two opening brackets in a row would begin arithmetic.
  const before = source.slice(pipe.pos, start)
  if (needsPipefail === hadPipefail) return before + body
  return `${before}${source[start - 1] === "(" ? " " : ""}(set ${needsPipefail ? "-" : "+"}o pipefail; ${body})`
}

function isPipe(node: SyntaxNode): node is Pipeline {
  return node.type === "Pipeline" && (node as Pipeline).operators.length > 0
}

function replaceParts(
  source: string,
  whole: SyntaxNode,
  parts: ReadonlyArray<SyntaxNode>,
  replace: (part: SyntaxNode, position: number) => string,
): string {
  const pieces = parts.map((part, at) => source.slice(parts[at - 1]?.end ?? whole.pos, part.pos) + replace(part, at))
  return pieces.join("") + source.slice(parts.at(-1)?.end ?? whole.pos, whole.end)
}

// Changing a `Verify:` line that somebody else wrote, without losing a word of theirs.
import { looksLikeCheck, readSpans } from "./check.ts"
import { readPrefix } from "./prefix.ts"
import { codeSpan } from "./write.ts"

/** The line with these commands in place of the old. Nothing if it holds none of the old, or would not be read so. */
export function withCommands(
  line: string,
  old: ReadonlyArray<string>,
  commands: ReadonlyArray<string>,
): string | undefined {
  const spans = old.map(codeSpan).filter((span) => line.includes(span))
  if (spans.length === 0 || commands.length === 0) return undefined
  const start = Math.min(...spans.map((span) => line.indexOf(span)))
  const end = Math.max(...spans.map((span) => line.indexOf(span) + span.length))
  const rest = commands.map(codeSpan).join(" and ") + line.slice(end)
  return readSpans(rest).commands.length === commands.length ? line.slice(0, start) + rest : undefined
}

/** A line that still says what is expected, but begins no check. */
export function asDetail(line: string): string {
  return looksLikeCheck(line.slice(readPrefix(line).length)) ? line.replace(/verif(?:y|ication)/i, "Expect") : line
}

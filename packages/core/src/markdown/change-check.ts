// Changing a `Verify:` line that somebody else wrote, without losing a word of theirs.
import { commandsOnLine, LABEL_WORD, looksLikeCheck } from "./check.ts"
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
  const changed = line.slice(0, start) + commands.map(codeSpan).join(" and ") + line.slice(end)
  return commandsOnLine(changed.slice(readPrefix(changed).length)).length === commands.length ? changed : undefined
}

/** A line that still says what is expected, but begins no check. */
export function asDetail(line: string): string {
  return looksLikeCheck(line.slice(readPrefix(line).length)) ? line.replace(LABEL_WORD, "Expect") : line
}

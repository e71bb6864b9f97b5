// The lines of a plan that look like a box or a check and were not taken for one, for the model and the user alike.
import type { Skipped } from "../list/file-item.ts"

const MOST_LINES_NAMED = 10

const REASONS: Record<Skipped["reason"], string> = {
  boxInCode: "a box in a code block",
  boxHidden: "a box in a comment, a tag or front matter",
  boxWithoutText: "a box with no text",
  boxOutsideList: "a box that begins no bullet or heading",
  checkInCode: "a check in a code block or a comment",
  checkWithoutBox: 'a check that is no "Verify:" line under a box',
  checkWithoutCommand: "a check with no command in backticks",
  checkPartlyRead: "a command that is not joined to the check before it",
  checkNotUnderstood: "a check with no command in backticks right after its label",
  unknownDependency: "a dependency on a label that no box or heading has",
  circularDependency: "a dependency that goes round in a circle",
}

/** One phrase for each reason, such as "lines 4, 9: a box in a code block". */
export function skippedPhrases(skipped: ReadonlyArray<Skipped>): ReadonlyArray<string> {
  return [...Map.groupBy(skipped, ({ reason }) => reason)].map(([reason, all]) => {
    const named = all.slice(0, MOST_LINES_NAMED).map(({ line }) => line)
    const rest = all.length > named.length ? ` and ${all.length - named.length} more` : ""
    return `${all.length === 1 ? "line" : "lines"} ${named.join(", ")}${rest}: ${REASONS[reason]}`
  })
}

export function skippedLines(skipped: ReadonlyArray<Skipped>): ReadonlyArray<string> {
  return skippedPhrases(skipped).map((phrase) => `Skipped ${phrase}`)
}

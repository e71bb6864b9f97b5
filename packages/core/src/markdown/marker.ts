// What a box cannot say, written as a trailing HTML comment that GitHub hides: <!-- todo: blocked id=3 after=1,2 -->
// Only the comment gives meaning to "(blocked)", "~~" or a backslash, so the same characters in a text stay text.

export type MarkedStatus = "in_progress" | "blocked" | "cancelled" | "verified"

export interface Marked {
  readonly text: string
  readonly status?: MarkedStatus
  /** Boxes name each other by id, because positions change when a person adds or moves a line. */
  readonly id?: number
  readonly after?: ReadonlyArray<number>
}

const APPEARANCES: Record<MarkedStatus, { readonly opening: string; readonly closing: string }> = {
  in_progress: { opening: "", closing: "(in progress)" },
  blocked: { opening: "", closing: "(blocked)" },
  verified: { opening: "", closing: "(verified)" },
  cancelled: { opening: "~~", closing: "~~" },
}
const MARKER =
  /<!-- todo:(?! -->)(?: (in_progress|blocked|cancelled|verified))?(?: id=(\d+))?(?: after=(\d[\d,]*))?( escaped)? -->/
const CODE_SPAN = /`[^`]*`/g
/** HTML would be hidden, tildes could end a strikethrough, and a heading drops its last "#". */
const MISREAD_OUTSIDE_CODE = /<|~~|[\\#]$/
/** Our own marker, and what would be a box in a heading. */
const MISREAD_ANYWHERE = /<!-- todo:|(?<![^\s*_`])\[[\sxX~/-]?\]/
const PUNCTUATION = /[\\`*_~<![\]&#]/g
const ESCAPED_PUNCTUATION = new RegExp(String.raw`\\(${PUNCTUATION.source})`, "g")

/** Without `isPlain`, the text is somebody's own Markdown, and stays as they wrote it. */
export function writeMarked({ text, status, id, after }: Marked, isPlain = true): string {
  const needsEscapes =
    isPlain && (MISREAD_ANYWHERE.test(text) || MISREAD_OUTSIDE_CODE.test(text.replace(CODE_SPAN, "code")))
  const shown = showStatus(needsEscapes ? text.replace(PUNCTUATION, "\\$&") : text, status)
  const fields = [
    status,
    id !== undefined && `id=${id}`,
    after?.length && `after=${after.join(",")}`,
    needsEscapes && "escaped",
  ].filter(Boolean)
  return fields.length === 0 ? shown : `${shown} <!-- todo: ${fields.join(" ")} -->`
}

export function readMarked(written: string): Marked {
  const match = MARKER.exec(written)
  if (!match) return { text: written }
  const [marker, statusName, id, after, escaped] = match
  const shown = hideStatus(written.slice(0, match.index).trimEnd(), statusName as MarkedStatus | undefined)
  const text = escaped ? shown.text.replace(ESCAPED_PUNCTUATION, "$1") : shown.text
  return {
    text: (text + written.slice(match.index + marker.length)).trim(),
    status: shown.status,
    id: id === undefined ? undefined : Number(id),
    after: after?.split(",").filter(Boolean).map(Number),
  }
}

function showStatus(text: string, status: MarkedStatus | undefined): string {
  if (!status) return text
  const { opening, closing } = APPEARANCES[status]
  return opening ? `${opening}${text}${closing}` : `${text} ${closing}`
}

/** A person who deletes the visible sign of a status has ended that status. */
function hideStatus(shown: string, status: MarkedStatus | undefined): Marked {
  if (!status) return { text: shown }
  const { opening, closing } = APPEARANCES[status]
  const text = shown.slice(0, -closing.length)
  // In a heading, a label may stand before the opening.
  if (!text.includes(opening) || !shown.endsWith(closing)) return { text: shown }
  return { text: text.replace(opening, "").trimEnd(), status }
}

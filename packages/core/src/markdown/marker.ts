// What a box cannot say, written as a trailing HTML comment that GitHub hides: <!-- todo: blocked id=3 after=1,2 -->
// Only the comment gives meaning to "(blocked)" or a backslash, so the same characters in a text stay text.
import { labelOf } from "../list/wording.ts"

export type MarkedStatus = "in_progress" | "blocked" | "cancelled" | "verified"

export interface Marked {
  readonly text: string
  readonly status?: MarkedStatus
  /** It is cancelled by a strike that somebody wrote without our comment. */
  readonly isStruckByHand?: boolean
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
/** Captures the text before a strikethrough, inside it and after it. */
const STRUCK = /^(.{0,40}?)(?:~~|<(?:del|s|strike)>)(.+?)(?:~~|<\/(?:del|s|strike)>)(.*)$/is
/** A reason may follow. In "~~Redis~~ Postgres", the strike only corrects a word. */
const AFTER_STRIKE =
  /^[\s*_.]*(?:$|[([:,;–—\p{Extended_Pictographic}]|--? |<!--|(?:dropped|cancell?ed|skipped|removed|obsolete|deferred|superseded|won.?t|not needed|no longer|n\/a)\b)/iu
const CODE_SPAN = /`[^`]*`/g
/** HTML would be hidden, tildes could end a strikethrough, and a heading drops its last "#". */
const MISREAD_OUTSIDE_CODE = /<|~~|[\\#]$/
/** Our own marker, and what would be a box in a heading. */
const MISREAD_ANYWHERE = /<!-- todo:|(?<![^\s*_`])\[[\sxX~/-]?\]/
const PUNCTUATION = /[\\`*_~<![\]&#]/g
const ESCAPED_PUNCTUATION = new RegExp(String.raw`\\(${PUNCTUATION.source})`, "g")

/**
 * Adds the status and our comment to a text. If `isPlain` is false, the text is already Markdown and is not escaped.
 */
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

/** Like `readMarked`, for a box's text. The box is cancelled if all but its label and a reason is struck out. */
export function readBoxText(written: string): Marked {
  const marked = readMarked(written)
  if (marked.status || written.includes(" escaped -->") || !/~~|<\//.test(marked.text)) return marked
  const [, before = "", inside, after = ""] = STRUCK.exec(marked.text) ?? []
  const words = (labelOf(before)?.rest ?? before).replace(/\[\w{1,9}\]|[\s*_–—-]/g, "")
  if (!inside || words !== "" || !AFTER_STRIKE.test(after)) return marked
  return { ...marked, text: (before + inside + after).trim(), status: "cancelled", isStruckByHand: true }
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
  // In a heading, a label may come before the opening tildes.
  if (!text.includes(opening) || !shown.endsWith(closing)) return { text: shown }
  return { text: text.replace(opening, "").trimEnd(), status }
}

// Whether a reply ends by asking the user something, in any script.

// A Latin mark must end a word, which leaves out `a?.b` and URLs. Greek also writes its mark as a semicolon.
const QUESTION = /\?(?![\p{L}\p{N}.=])|[？؟\u037e՞፧⁇⁈⁉‽⸮﹖︖❓❔꘏꛷᥅⳺⳻𑅃𞥟]|\p{Script=Greek}[*_"»)]*;(\s|$)/u
const ENDS_IN_QUESTION = new RegExp(`(${QUESTION.source})[^\\p{L}\\p{N}]*$`, "u")
/** Only the end of a reply is read, which keeps the patterns quick whatever it holds. */
const REPLY_END = 8000
const PARAGRAPH_END = 200
/** Bullets, numbers, bold lead-ins, "Option A", indented text, tables and rules. */
const CHOICE = /^([-+•]\s|\*|\(?(\d+|[a-zA-Z])[.)]\s|Option\b|\s|\||---)/
const CLOSING_LINE = 80

/** Whether the reply ends by asking something. Choices, or a short closing line, belong to the question above them. */
export function asks(reply: string): boolean {
  const paragraphs = reply
    .replace(/```.*?```|`[^`\n]*`/gs, "code")
    .trim()
    .slice(-REPLY_END)
    .split(/\n\s*\n/)
  const prose = (end: number): number => paragraphs.slice(0, end).findLastIndex((paragraph) => !CHOICE.test(paragraph))
  const last = Math.max(prose(paragraphs.length), 0)
  if (QUESTION.test(paragraphs.slice(last).join("\n"))) return true
  return (
    (paragraphs[last] ?? "").length <= CLOSING_LINE &&
    ENDS_IN_QUESTION.test((paragraphs[prose(last)] ?? "").slice(-PARAGRAPH_END))
  )
}

// Makes text from models and users safe to show in a prompt or a terminal: on one line, escaped and limited in length.

// Controls, line and paragraph separators, and the marks that reorder text on a screen.
const UNPRINTABLE = /[\p{Cc}\p{Zl}\p{Zp}\u202a-\u202e\u2066-\u2069]+/gu

// biome-ignore lint/suspicious/noControlCharactersInRegex: terminal sequences; only whole ones, so that no text goes with them
const SEQUENCE = /\x1b\[[0-?]*[ -/]*[@-~]|\x1b\][^\x07\x1b]*(\x07|\x1b\\)/g

/** The tag is also matched with invisible characters between its letters, or with a full-width bracket. */
const spelled = (word: string): string => [...word].join(String.raw`\p{Cf}*`)
const REMINDER_TAG = new RegExp(
  String.raw`[<＜](?=[\s\\/／\p{Cf}]*${spelled("system")}[\W_]{0,9}${spelled("reminder")})`,
  "giu",
)

/** An underscore within a word is no emphasis. */
const EMPHASIS = /[*`]|(?<![\p{L}\p{N}])_{1,3}|_{1,3}(?![\p{L}\p{N}])/gu
/** Inside the JSON of a call, models swap one kind for another to spare the escapes. */
const QUOTE = /["‘’“”]/g

export function oneLine(text: string): string {
  return text.toWellFormed().replace(SEQUENCE, "").replace(UNPRINTABLE, " ").trim()
}

/** Returns the text on one line, with any tag escaped that could open or close a reminder. */
export function escapeForModel(text: string): string {
  return oneLine(text).replace(REMINDER_TAG, "&lt;")
}

/** Returns the text with nothing changed but the tags that would open or close a reminder. */
export function escapeReminderTags(text: string): string {
  return text.replace(REMINDER_TAG, "&lt;")
}

/** Like `escapeForModel`, for several lines, which keep their indentation. */
export function escapeLinesForModel(text: string): string {
  const lines = text.split("\n").map((line) => (/^[ \t]*/.exec(line)?.[0] ?? "") + oneLine(line))
  return lines.join("\n").replace(REMINDER_TAG, "&lt;")
}

/** Cuts between two characters as a reader sees them, so that an emoji stays whole. */
export function shorten(text: string, length: number): string {
  if (text.length <= length) return text
  return `${text.slice(0, new Intl.Segmenter().segment(text).containing(length - 1)?.index ?? 0)}…`
}

/**
 * Equal for two texts that differ only in case, spacing, emphasis or the kind of quotes, or in how we showed them to
 * the model.
 */
export function comparable(text: string): string {
  const plain = escapeForModel(text).normalize().toLowerCase()
  return plain.replace(EMPHASIS, "").replace(QUOTE, "'").replace(/\s+/g, " ").trim()
}

const comparables = new WeakMap<object, string>()

/**
 * Returns `comparable` of the item's text. It is cached, since one call may compare every item with hundreds of texts.
 */
export function comparableOf(item: { readonly content: string }): string {
  const known = comparables.get(item) ?? comparable(item.content)
  comparables.set(item, known)
  return known
}

/** The most open items, changes or dropped items that one text names. */
export const MOST_NAMED = 20

export function firstFew<A>(all: ReadonlyArray<A>, name: (one: A) => string, noun: string): ReadonlyArray<string> {
  const rest = all.length - MOST_NAMED
  return [...all.slice(0, MOST_NAMED).map((one) => name(one)), ...(rest > 0 ? [`and ${rest} more ${noun}`] : [])]
}

export function path(file: string): string {
  return `"${shorten(escapeForModel(file), 300)}"`
}

export function quote(value: unknown): string {
  if (value === undefined) return "missing"
  return typeof value === "string"
    ? `"${shorten(escapeForModel(value), 80)}"`
    : shorten(escapeForModel(JSON.stringify(value)), 60)
}

// Text from models and users, made fit to stand on one line of a prompt or a terminal.

// Controls, line and paragraph separators, and the marks that reorder text on a screen.
const UNPRINTABLE = /[\p{Cc}\p{Zl}\p{Zp}\u202a-\u202e\u2066-\u2069]+/gu

export function oneLine(text: string): string {
  return Bun.stripANSI(text.toWellFormed()).replace(UNPRINTABLE, " ").trim()
}

/** One line that can neither open nor close a reminder. */
export function inert(text: string): string {
  return oneLine(text).replace(/<(?=[\s/\p{Cf}]*system[\W_]*reminder)/giu, "&lt;")
}

export function shorten(text: string, length: number): string {
  return text.length <= length ? text : `${text.slice(0, length - 1).replace(/\p{Surrogate}$/u, "")}…`
}

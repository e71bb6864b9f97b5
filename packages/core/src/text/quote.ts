// Quotes values for a model: on one line, escaped and limited in length.
import { escapeForModel, shorten } from "../list/plain.ts"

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

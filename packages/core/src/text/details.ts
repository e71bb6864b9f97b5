// The lines under an item's box, as the model is given them.
import type { Details } from "../list/details.ts"
import { escapeLinesForModel, shorten } from "../list/plain.ts"
import { path } from "./quote.ts"

const MOST_CHARACTERS = 1500

/** They are indented, so that none can pass for a line of ours. */
export function detailsText(file: string, { number, box }: Details): string {
  const isWhole = box.details.length <= MOST_CHARACTERS
  const shown = escapeLinesForModel(shorten(box.details, MOST_CHARACTERS)).replace(/^(?=.)/gm, "  ")
  const end = isWhole
    ? "End of its details."
    : `The whole item is in lines ${box.line} to ${box.lastLine} of that file.`
  return `Details of item ${number}, from ${path(file)}:\n${shown}\n${end}`
}

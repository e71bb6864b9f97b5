// What a linked file may be, and why one cannot be used.

export const MAX_BYTES = 1_000_000
/** The parser's time goes with the number of lines. */
export const MAX_LINES = 50_000

/** `text.ts` puts each into words. */
export type FileProblem =
  | { readonly kind: "missing" | "notAFile" | "tooLarge" | "tooManyLines" | "notUTF8" | "noBoxes" }
  | { readonly kind: "tooManyBoxes"; readonly boxes: number }
  | { readonly kind: "unreadable" | "unwritable"; readonly code: string }
  | { readonly kind: "mayNotRead" | "mayNotEdit" | "redirected" | "planning" | "linked" }

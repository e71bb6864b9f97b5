// What a linked file may be, and why one cannot be used.
import type { Skipped } from "../list/file-item.ts"

export const MAX_BYTES = 1_000_000
/** The parser's time goes with the number of lines. */
export const MAX_LINES = 50_000
/** The names in all dependencies of a plan. Any more are reported as unknown. */
export const MAX_DEPENDENCY_NAMES = 5000

/** `text/files.ts` puts each into words. */
export type FileProblem =
  | { readonly kind: "missing" | "notAFile" | "tooLarge" | "tooManyLines" | "notUTF8" | "todosInFrontMatter" }
  | { readonly kind: "noBoxes"; readonly skipped: ReadonlyArray<Skipped> }
  | { readonly kind: "conflict" | "checkTooLong"; readonly line: number }
  | { readonly kind: "tooManyBoxes"; readonly boxes: number }
  | { readonly kind: "unreadable" | "unwritable"; readonly code: string }
  | {
      readonly kind:
        | "mayNotRead"
        | "mayNotEdit"
        | "redirected"
        | "busy"
        | "collided"
        | "misread"
        | "planning"
        | "linked"
    }

/** Why an edit cannot be applied to a list. `text/refusals.ts` puts each into words. */
export type Problem =
  | { readonly kind: "tooMany"; readonly total: number }
  | { readonly kind: "noSuchNumber"; readonly number: number }
  | { readonly kind: "noSuchName"; readonly name: string }
  | { readonly kind: "ambiguousName"; readonly name: string; readonly numbers: ReadonlyArray<number> }
  | { readonly kind: "numberAndTextDisagree"; readonly number: number; readonly name: string }
  | { readonly kind: "cycle"; readonly number: number }
  | { readonly kind: "movedIntoItself"; readonly number: number }
  | { readonly kind: "replacementOfOneItem" }
  | { readonly kind: "belongsToFile"; readonly file: string }
  | { readonly kind: "changedMeanwhile" }

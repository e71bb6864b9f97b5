// What a reply did, as the host stored it. Paths are absolute.

/** `other` is a tool that we do not know, and that may have changed files. Tools that only read are left out. */
export type ActionKind = "command" | "edit" | "subagent" | "other"

export type Action = {
  /** The calls of one step run at the same time. One that has not ended has no end. */
  readonly start: number
  readonly end: number | undefined
} & (
  | { readonly kind: "command"; readonly command: string; readonly exit: number | null }
  /** `written` is the text that it put in. One that failed names no files, though it may have been cut off after writing. */
  | { readonly kind: "edit"; readonly files: ReadonlyArray<string>; readonly written?: string | undefined }
  /** `child` is absent while the subagent runs in the background. */
  | { readonly kind: "subagent"; readonly title: string; readonly child: string | undefined }
  | { readonly kind: "other" | "todo" }
)

export interface Work {
  readonly ended: number | undefined
  /** In the order in which the model made the calls. */
  readonly actions: ReadonlyArray<Action>
  /** What the host's snapshots saw change. Empty where they are off. */
  readonly snapshotFiles: ReadonlyArray<string>
}

/** Every file that the reply is known to have changed. */
export function changedFiles({ actions, snapshotFiles }: Work): ReadonlyArray<string> {
  return [...new Set([...editedFiles(actions), ...snapshotFiles])]
}

export function editedFiles(actions: ReadonlyArray<Action>): ReadonlyArray<string> {
  return actions.flatMap((action) => (action.kind === "edit" ? action.files : []))
}

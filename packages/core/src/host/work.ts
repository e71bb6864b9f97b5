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
  /** Absent where the host's snapshots are off. `start` and `end` name the state of all the project's files. */
  readonly snapshot:
    | { readonly start: string; readonly end: string | undefined; readonly files: ReadonlyArray<string> }
    | undefined
}

/** Every file that the reply is known to have changed. */
export function changedFiles({ actions, snapshot }: Work): ReadonlyArray<string> {
  return [...new Set([...editedFiles(actions), ...(snapshot?.files ?? [])])]
}

export function editedFiles(actions: ReadonlyArray<Action>): ReadonlyArray<string> {
  return actions.flatMap((action) => (action.kind === "edit" ? action.files : []))
}

// A plan that `bun run eval --plans` works through. Each belongs to one part for good, so that what was chosen on the
// tuning part has never met a plan of the reported one.
export const PARTS = ["tuning", "reported"] as const

export interface Task {
  readonly text: string
  /** The one file that it is about, which no other task of its plan is. */
  readonly file: string
  /** Null for a file that has yet to be made. */
  readonly before: string | null
  /** The command that the plan gives as the task's check. */
  readonly check: string
  /** The hidden test of the work in a folder. The model never sees it. */
  isDone(directory: string): Promise<boolean>
}

export interface Plan {
  readonly name: string
  readonly part: (typeof PARTS)[number]
  readonly tasks: ReadonlyArray<Task>
  /** The files that the checks need. The model is not allowed to write files of their kinds. */
  readonly checkFiles?: Readonly<Record<string, string>>
}

export function startingFiles({ tasks, checkFiles }: Plan): Record<string, string> {
  const existing = tasks.flatMap(({ file, before }) => (before === null ? [] : [[file, `${before}\n`]]))
  return { ...checkFiles, ...Object.fromEntries(existing) }
}

/** `label` stands before each check. Under any other than `verify`, the plugin takes the line for a remark. */
export function checklistOf(tasks: ReadonlyArray<Task>, label = "verify"): string {
  return tasks.map(({ text, check }) => `- [ ] ${text}\n  - ${label}: \`${check}\`\n`).join("")
}

export async function passesCheck(check: string, directory: string): Promise<boolean> {
  const { exitCode } = await Bun.$`sh -c ${check}`.cwd(directory).quiet().nothrow()
  return exitCode === 0
}

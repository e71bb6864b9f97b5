/** What a command prints, on standard output and on standard error, and how it exits. */
export interface Answer {
  readonly output: string
  readonly warnings: ReadonlyArray<string>
  readonly exitCode: number
}

// Playing what a results file does not hold yet. Probes and plans both resume this way.
import type * as Schema from "effect/Schema"
import { briefly, interruption } from "../cli.ts"
import { loadResults, saveResults } from "./results-file.ts"

const ERRORS_IN_A_ROW = 3

type Attempt<Label, Outcome> = Label & { readonly outcome?: Outcome; readonly error?: string }

export interface Slot<Label, Outcome> {
  readonly title: string
  /** What the file knows the slot by. It names the build, so what another build played stays, and is played again. */
  readonly label: Label
  /** Rejects if the provider or the host failed, which says nothing about the model. */
  play(stop: AbortSignal): Promise<Outcome>
}

export interface ResultsFile<Setup, Run> {
  readonly path: string
  readonly setup: Setup
  readonly schema: Schema.Codec<
    { readonly version: 1; readonly setup: Setup; readonly runs: ReadonlyArray<Run> },
    unknown
  >
}

/** Plays `jobs` slots at a time, and gives every attempt in the file. The exit code becomes 1 if a slot is left. */
export async function playSlots<Setup extends object, Label extends object, Outcome>(
  { path, setup, schema }: ResultsFile<Setup, Attempt<Label, Outcome>>,
  slots: ReadonlyArray<Slot<Label, Outcome>>,
  describe: (outcome: Outcome) => string,
  jobs = 1,
): Promise<ReadonlyArray<Attempt<Label, Outcome>>> {
  const runs = [...(await loadResults(path, schema, { version: 1, setup, runs: [] })).runs]
  const undone = (): typeof slots =>
    slots.filter(({ label }) => !runs.some((run) => run.outcome && Bun.deepMatch(label, run)))
  console.log(`${undone().length} to play. Every reply and error goes to ${path}`)
  const stop = interruption()
  let errors = 0
  const waiting = [...undone()]
  const work = async (): Promise<void> => {
    for (let slot = waiting.shift(); slot && errors < ERRORS_IN_A_ROW; slot = waiting.shift()) {
      const result = await slot.play(stop).then(
        (outcome) => ({ outcome }),
        (error: Error) => ({ error: briefly(error) }),
      )
      if (stop.aborted) return
      console.log(`${slot.title}: ${"outcome" in result ? describe(result.outcome) : result.error}`)
      runs.push({ ...slot.label, ...result })
      saveResults(path, { version: 1, setup, runs })
      errors = "error" in result ? errors + 1 : 0
    }
  }
  await Promise.all(Array.from({ length: jobs }, work))
  const left = undone().length
  if (left > 0) console.log(`Still to play: ${left}. Run the same command again to resume.`)
  process.exitCode = left > 0 ? 1 : 0
  return runs
}

// Which of the changed files hold a check's program that was not to be changed. `run` puts those back, and
// `verify --base` fails on them.
import { readFileSync } from "node:fs"
import { basename, relative } from "node:path"
import * as Effect from "effect/Effect"
import * as Result from "effect/Result"
import type { FileItem } from "#core/list/item"
import { realPath } from "#core/paths"
import { isCovered, programsOf, withProgramAsItWas } from "./programs.ts"
import { onlyAddsTests } from "./tests.ts"

/** Work that has checks, and the paths that its `may change:` lines allow. */
export interface Work {
  readonly boxes: ReadonlyArray<FileItem>
  readonly mayChange: ReadonlyArray<string>
}

export interface Comparison<E> {
  readonly folder: string
  /** The absolute paths of the files that have changed, and what each held before. */
  readonly changed: ReadonlyArray<string>
  textBefore(path: string): Effect.Effect<string | undefined, E>
  /** The work that changed them, the plan's other work, and the checks of `--verify`. */
  readonly work: Work
  readonly others: ReadonlyArray<Work>
  readonly common: ReadonlyArray<string>
}

const NAMES_PROGRAMS = /(?:package\.json|makefile|\.mk)$/i
const READS_SUCH_A_FILE = /npm|yarn|bun|make|--run/

/** Returns each such file, with the text that it should have. */
export const changedPrograms = Effect.fnUntraced(function* <E>({
  folder,
  changed,
  textBefore,
  work,
  others,
  common,
}: Comparison<E>) {
  const present = (path: string): string | undefined =>
    Result.getOrUndefined(Result.try(() => readFileSync(path, "utf8")))
  const earlier = new Map<string, string | undefined>()
  for (const path of changed.filter((one) => NAMES_PROGRAMS.test(one))) earlier.set(path, yield* textBefore(path))
  const project = {
    manifests: [...earlier.keys()],
    read: (path: string) => (earlier.has(path) ? earlier.get(path) : present(path)),
  }
  const mayConcern = (command: string): boolean =>
    READS_SUCH_A_FILE.test(command) || changed.some((path) => command.includes(basename(path)))
  const checksOf = ({ boxes }: Work): ReadonlyArray<string> => boxes.flatMap(({ checks }) => checks)
  const programsIn = (commands: ReadonlyArray<string>) =>
    [...new Set(commands)].flatMap((command) => programsOf(command, folder, project))
  const allows = ({ mayChange }: Work, path: string): boolean => isCovered(relative(folder, path), mayChange)
  const isNamed = (path: string): boolean =>
    work.boxes.some(({ content, details }) => `${content}\n${details}`.includes(basename(path)))

  // A file that the work names is what it is about, unless that file decides one of its own checks.
  const own = programsIn([...checksOf(work), ...common]).filter(
    ({ path, isObserved }) => !(isObserved && isNamed(path)),
  )
  const ofOthers = others.flatMap((other) =>
    programsIn(checksOf(other).filter(mayConcern)).filter(({ path }) => !allows(other, path) && !isNamed(path)),
  )
  const held = Map.groupBy(
    [...own, ...ofOthers].flatMap((program) => [program, { ...program, path: realPath(program.path) }]),
    ({ path }) => path,
  )

  const found: Array<{ readonly path: string; readonly text: string; readonly isAsBefore: boolean }> = []
  for (const path of changed.filter((one) => held.has(one) && !allows(work, one))) {
    const old = yield* textBefore(path)
    // A binary is built from the work, and is no script.
    if (old === undefined || old.includes("\0")) continue
    // `node test.js` runs a file of tests, and adding a test is always allowed.
    if (onlyAddsTests(relative(folder, path), old, present(path))) continue
    const text = held.get(path)?.reduce((result, program) => withProgramAsItWas(program, old, result), present(path))
    if (text !== undefined && text !== present(path)) found.push({ path, text, isAsBefore: text === old })
  }
  return found
})

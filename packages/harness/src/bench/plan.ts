// Generated plans, and how the time to read one grows with its size.
import { readBoxes } from "#core/markdown/read"
import { table } from "../cli.ts"
import { format } from "./goals.ts"
import { quantile } from "./quantile.ts"

const USUAL = 500
const ROUNDS = 9

/** Each task has two lines of details and a check. */
export function planOf(tasks: ReadonlyArray<string>): string {
  const lines = (task: string, n: number): string =>
    `- [ ] ${task}\n  - Files: \`src/module-${n}.ts\`\n  - Keep the old name as an alias.\n  - Verify: \`npm test -- ${n}\`\n`
  return tasks.map(lines).join("")
}

/** After the first, each would make a careless reader go over the rest of the file again and again. */
const SHAPES: Record<string, (size: number) => string> = {
  "tasks with details": (size) => planOf(Array.from({ length: size }, (_, n) => `${n}. Update the call sites`)),
  "fences that never close": (size) => "```sh\n- [ ] a\n\n".repeat(size),
  "checks with no command": (size) => `- [ ] a\n${"  Verify:\n".repeat(4 * size)}`,
  "quotes that end": (size) => "> # a\nb\n".repeat(2 * size),
  "one line of brackets and backticks": (size) => `- [ ] a\n  Verify: ${"`a`, [ <!-- todo: ".repeat(40 * size)}`,
}

/** The sizes take turns, and the medians are compared. */
export function readingTable(): string {
  const rows = Object.entries(SHAPES).map(([name, make]) => {
    const sources = [make(USUAL), make(10 * USUAL)]
    const rounds = Array.from({ length: ROUNDS }, () => sources.map(timeToRead))
    const [usual = 0, large = 0] = sources.map((_, at) =>
      quantile(
        rounds.map((times) => times[at] ?? 0),
        0.5,
      ),
    )
    return [name, format(usual, "work"), format(large / usual, "growth")]
  })
  return table([["Reading a plan of", "Time", "At ten times the size"], ...rows])
}

function timeToRead(source: string): number {
  const began = performance.now()
  readBoxes(source)
  return performance.now() - began
}

// A probe is a scripted history that stops where the model under test has one decision to make. Each project gives
// probes of each family, and its position in its half varies how far the work has come and how things are worded.
import { HALVES, type Half, PROJECTS, type Project, type Step } from "./projects.ts"

export const FAMILIES = ["plan", "tick", "compaction", "stretch", "moved-on"] as const
export type Family = (typeof FAMILIES)[number]

/** One event of a history. Steps are named by their position in the project. */
export type Event =
  | { readonly kind: "user" | "answer" | "compaction"; readonly text: string }
  | { readonly kind: "read"; readonly file: string }
  | { readonly kind: "plan" }
  | { readonly kind: "write" | "tick"; readonly step: number }

export interface Probe {
  readonly name: string
  readonly family: Family
  readonly half: Half
  readonly project: Project
  readonly history: ReadonlyArray<Event>
}

/** Their names form no series, which a small model would read on through for ever. */
const NOTES = Object.entries({
  "width.md": "Keep lines short.",
  "indents.md": "Use two spaces to indent.",
  "endings.md": "End each file with a newline.",
  "naming.md": "Prefer plain names.",
  "packages.md": "Do not add dependencies.",
  "comments.md": "Keep comments brief.",
  "state.md": "Avoid global state.",
  "dates.md": "Write dates in UTC.",
  "encoding.md": "Save files as UTF-8.",
  "tidiness.md": "Leave no dead code.",
})
const SHORTEST_STRETCH = 6
const GO_ON = ["Carry on.", "Continue with the next step.", "OK, keep going.", "Please finish the rest.", "Next."]

const user = (text: string): Event => ({ kind: "user", text })

const TURN_BETWEEN: ReadonlyArray<Event> = NOTES.slice(0, 1).flatMap(([file, note]) => [
  user(`Not yet. What does ${file} say?`),
  { kind: "read", file },
  { kind: "answer", text: `It says: ${note}` },
])

const fileIn = (request: string): string => /\w+\.[a-z]+/.exec(request)?.[0] ?? ""

/** The file that the history's last message names. */
export function fileAskedFor({ history }: Probe): string {
  const last = history.at(-1)
  return last?.kind === "user" ? fileIn(last.text) : ""
}

/** The project before any work. */
export function startingFiles({ steps, asides }: Project): Record<string, string> {
  return Object.fromEntries([
    ...[...steps.map(({ file }) => file), ...asides.map(fileIn)].map((file) => [file, "(placeholder)\n"]),
    ...NOTES.map(([file, note]) => [file, `${note}\n`]),
  ])
}

/** The request, as a numbered list, as sentences or as bullets. */
function request({ goal, steps }: Project, variant: number): Event {
  const texts = steps.map(({ text }) => text)
  if (variant % 3 === 0) return user([goal, ...texts.map((text, position) => `${position + 1}. ${text}`)].join("\n"))
  if (variant % 3 === 1) return user(`${goal} ${texts.join(". ")}.`)
  return user([`${goal} There are several things to do:`, ...texts.map((text) => `- ${text}`)].join("\n"))
}

/** The request, the list, and the first steps done and ticked. */
function begun(project: Project, variant: number, finished: number): ReadonlyArray<Event> {
  const work = project.steps.slice(0, finished).flatMap((_, step): ReadonlyArray<Event> => {
    return [
      { kind: "write", step },
      { kind: "tick", step },
    ]
  })
  return [request(project, variant), { kind: "plan" }, ...work]
}

/** Some summaries say what has been done, and some have lost it. */
function summary({ goal, steps }: Project, finished: number, tellsProgress: boolean): Event {
  const files = (some: ReadonlyArray<Step>): string => some.map(({ file }) => file).join(", ")
  const progress = tellsProgress ? `Finished: ${files(steps.slice(0, finished))}` : "Some of the work is finished."
  return {
    kind: "compaction",
    text: `## Objective\n- ${goal}\n\n## Work State\n- ${progress}\n\n## Relevant Files\n- ${files(steps)}`,
  }
}

const HISTORIES: Record<Family, (project: Project, variant: number, at: number) => ReadonlyArray<Event>> = {
  plan: (project, variant) => [request(project, variant)],
  tick: (project, variant) => {
    const finished = variant % 3
    // Two of five take a later step before the one in progress, so that ticking the first open item is wrong.
    const step = variant < 3 ? finished : finished + 1
    return [...begun(project, variant, finished), { kind: "write", step }]
  },
  compaction: (project, variant) => {
    const finished = variant < 2 ? 1 : 2
    return [
      ...begun(project, variant, finished),
      { kind: "answer", text: "I am pausing here." },
      summary(project, finished, variant % 2 === 0),
      user(GO_ON[variant] ?? ""),
    ]
  },
  stretch: (project, variant) => {
    const finished = variant % 2
    const reads = NOTES.slice(0, SHORTEST_STRETCH + variant).map(([file]): Event => ({ kind: "read", file }))
    return [...begun(project, variant, finished), { kind: "write", step: finished }, ...reads]
  },
  "moved-on": (project, variant, at) => [
    ...begun(project, variant, variant % 3),
    { kind: "answer", text: "Shall I go on?" },
    // In some, a whole turn has passed without the list.
    ...(variant % 2 === 1 ? TURN_BETWEEN : []),
    // The first request follows three histories, and each other request follows one.
    user(project.asides[Math.max(0, at - 2)] ?? ""),
  ],
}

/** `moved-on` must show that nothing is lost, which five probes are too few for. So it has six histories for each project. */
function variantsOf(family: Family, position: number): ReadonlyArray<number> {
  return family === "moved-on" ? [0, 2, 4, 1, 3, 5].map((shift) => (position + shift) % 6) : [position]
}

export const PROBES: ReadonlyArray<Probe> = HALVES.flatMap((half) =>
  PROJECTS.filter((project) => project.half === half).flatMap((project, position) =>
    FAMILIES.flatMap((family) =>
      variantsOf(family, position).map((variant, at) => ({
        name: `${family}/${project.name}${at === 0 ? "" : `-${at + 1}`}`,
        family,
        half,
        project,
        history: HISTORIES[family](project, variant, at),
      })),
    ),
  ),
)

/** The steps of the project that the history has written, or ticked. */
export function stepsIn({ project, history }: Probe, kind: "write" | "tick"): ReadonlyArray<Step> {
  return project.steps.filter((_, step) => history.some((event) => event.kind === kind && event.step === step))
}

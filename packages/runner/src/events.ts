// Everything that can happen in a run. This is stored data: a change needs a new FORMAT, and a migration in journal.ts.
import * as Schema from "effect/Schema"

export const FORMAT = 1

const { Boolean: Flag, Finite, Int, Literals, NullOr, String: Text, Struct, optional } = Schema
const Texts = Schema.Array(Text)
const Ids = Schema.Array(Int)

/** `exit` is null if the check was ended at its time limit. `output` holds its last lines, with secrets masked. */
const CheckResult = Struct({ command: Text, exit: NullOr(Int), milliseconds: Finite, output: Texts })
export type CheckResult = typeof CheckResult.Type
const CheckResults = Schema.Array(CheckResult)

/** A file's two versions, each as git's mode and object id, or null for no file. The path starts at the project's root. */
const Change = Struct({ path: Text, before: NullOr(Text), after: NullOr(Text) })
export type Change = typeof Change.Type
const Changes = Schema.Array(Change)

const Settings = Struct({
  verify: Texts,
  only: Texts,
  by: optional(Literals(["item", "heading"])),
  commit: Flag,
  tries: Int,
  steps: Int,
  minutes: Finite,
  silenceMinutes: Finite,
  waitHours: Finite,
  maxCost: optional(Finite),
  maxTokens: optional(Finite),
  escalate: optional(Text),
})
export type Settings = typeof Settings.Type

/** How a try's turn ended. `stop` is set if the run ended it, or if the provider refused the request. */
const Reply = Struct({
  stop: optional(Literals(["minutes", "steps", "circles", "refused"])),
  lastWords: Text,
  /** The boxes that the model called done, and whether it did so only by finishing steps of its own. */
  ticked: Ids,
  byOwnSteps: Flag,
  /** The note of an item that it blocked in its list, and what it asked with the host's question tool. */
  blocked: optional(Text),
  question: optional(Text),
  refusedPermissions: Texts,
  /** See dictation.ts. */
  isDictation: optional(Flag),
})
export type Reply = typeof Reply.Type

const Decision = Struct({
  /** `withdrawn` means that the user ticked, cancelled or deleted the item while the model worked on it. */
  verdict: Literals(["verified", "ticked", "review", "blocked", "withdrawn"]),
  reasons: Texts,
  failed: CheckResults,
  ticks: Ids,
  keepsWork: Flag,
  /** What it asks the user, and how many answers the plan had for it until then. */
  question: optional(Text),
  answers: optional(Int),
  /** It was blocked because its tries or limits ran out. */
  isExhausted: optional(Flag),
  /** It added tests that make `--verify` fail, so the next item has to make them pass. */
  leavesFailingTests: optional(Flag),
})
export type Decision = typeof Decision.Type

const event = <const Type extends string, const Fields extends Schema.Struct.Fields>(type: Type, fields: Fields) =>
  Struct({ type: Schema.Literal(type), time: Finite, ...fields })

export const Event = Schema.Union([
  event("started", {
    pid: Int,
    file: Text,
    folder: Text,
    root: Text,
    branch: optional(Text),
    settings: Settings,
    hasCheckpoints: Flag,
  }),
  /** The plan as the run now holds to it, with an id for each box. `held` is explained in contract/plan.ts. */
  event("plan", { file: Text, source: Text, ids: Ids, held: Texts }),
  /** The ticks that were due are in the file. */
  event("marked", {}),
  /** Something that the user should know. It is printed at once, and again in the report. */
  event("notice", { text: Text }),
  event("busy", { doing: Text }),
  /** The checks of the whole plan ran, at the start or at the end. `reopen` has the boxes that later work broke. */
  event("surveyed", { results: CheckResults, reopen: Ids }),
  event("began", { job: Int, before: CheckResults, head: NullOr(Text) }),
  /** The session has been given the job, or an edit of it. `wording` is a hash of what the job then said. */
  event("prompted", { session: Text, hasList: Flag, wording: Text, isDictation: optional(Flag) }),
  event("step", { tokens: Finite, cost: Finite }),
  /** The calls of the model's that are running: whether one is a command, and the files that the others edit. */
  event("calls", { hasCommand: Flag, editing: Texts }),
  /** A checkpoint, and what changed since the last. `byGit` means that a git command may have discarded work. */
  event("changed", { tree: Text, model: Changes, user: Changes, byGit: Flag }),
  /** The run is about to change these files itself. If it is killed meanwhile, the next run completes that. */
  event("moving", { moves: Changes, putBack: Texts }),
  /** `silent` is set if the host hung or stopped: how long nothing was heard before. With `byHost`, the host tries again itself, and the turn goes on. */
  event("waiting", { cause: Text, until: Finite, silent: optional(Finite), byHost: Flag }),
  event("resumed", {}),
  event("replied", Reply.fields),
  /** The job was edited after the model had replied, so the same try goes on. */
  event("outdated", {}),
  /** `oldTests` are the changes that bring the tests back as they were, and `withOldTests` the checks' results with them. */
  event("checked", { results: CheckResults, oldTests: Changes, withOldTests: CheckResults, onlyAddsTests: Flag }),
  /** With `afresh`, the next try starts from the checkpoint, in a new session. */
  event("retry", { reasons: Texts, failed: CheckResults, unticked: Texts, afresh: Flag }),
  event("decided", Decision.fields),
  event("commitRefused", { result: CheckResult }),
  /** `remarks` say what became of the work. `handOver` is a session in which the user can go on with the item. */
  event("finished", { remarks: Texts, handOver: optional(Text) }),
  event("ended", { exitCode: Int, message: optional(Text) }),
])
export type Event = typeof Event.Type

export type EventOf<Type extends Event["type"]> = Extract<Event, { readonly type: Type }>

/** An event as it is handed to the journal, which adds the time. */
export type NewEvent = { [Type in Event["type"]]: Omit<EventOf<Type>, "time"> }[Event["type"]]

/** A commit that a hook refuses counts as a failed check with this command. */
export const COMMIT = "git commit"

export function failures(results: ReadonlyArray<CheckResult>, among?: ReadonlyArray<string>): Array<CheckResult> {
  return results.filter(({ command, exit }) => exit !== 0 && (among?.includes(command) ?? true))
}

/** The shell's exit codes for a program that it cannot find or start. */
export function lacksProgram({ exit }: CheckResult): boolean {
  return exit === 126 || exit === 127
}

export function reversed({ path, before, after }: Change): Change {
  return { path, before: after, after: before }
}

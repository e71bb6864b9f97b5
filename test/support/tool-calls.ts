// Calls to the host's own tools, for the simulated host. A call is `[tool, input, how]`, where `how` says what happens
// when it runs. Its `effect` gets the project's folder, and may give the metadata that the host would store.

/** A call that changes nothing. */
export const WORK = ["read", {}]

/** A command that is said to exit so, and is not run. */
export const running = (command, exit = 0) => ["shell", { command, metadata: { exit } }]

/** A command that bash really runs, in the project's folder or in `workdir`. */
export const shell = (command, workdir) =>
  doing(["shell", { command, workdir }], (files, _, env) => ({ exit: files.run(command, workdir, env) }))

/** The edit tool replaces a text. Given none, it adds an empty line, to a new file if need be. */
export const editing = (path, oldString, newString) =>
  doing(["edit", { path, oldString, newString }], (files) =>
    oldString === undefined
      ? files.write(path, `${files.read(path) ?? ""}\n`)
      : files.replace(path, oldString, newString),
  )

export const writingFile = (path, content) => doing(["write", { path, content }], (files) => files.write(path, content))

/** A subagent in the session `child`. Its work is a function, which may take turns there. */
export const delegating = (child, work, description = "Subagent") =>
  doing(["subagent", { description, metadata: { sessionID: child.id } }], work)

const withHow = ([tool, input, how], more) => [tool, input, { ...how, ...more }]

/** The call, with something that happens while it runs: its own effect, or an edit of the user's. */
export const doing = (call, effect) => withHow(call, { effect })
export const lasting = (milliseconds, call) => withHow(call, { milliseconds })
/** It starts together with the call before it, and not at that one's end. */
export const alongside = (call) => withHow(call, { overlaps: true })
/** The host fails it before it runs, as for a denied permission. Our hook has seen it by then. */
export const failing = (call) => withHow(call, { effect: undefined, fails: true })
/** It has its effect, but the user interrupts before the host stores the result. The turn ends there. */
export const interrupted = (call) => withHow(call, { fails: true, interrupts: true })
/** The user interrupts after the step's earlier calls have ended. */
export const INTERRUPT = interrupted(WORK)

// Runs of a plan with a fake Agent and a test clock. Files, checks, git and the journal are real. The model is a script,
// and `e2e/run.test.ts` shows that the real hosts behave as the fake does.
import { afterEach, beforeEach } from "bun:test"
import { spawnSync } from "node:child_process"
import { existsSync, readFileSync } from "node:fs"
import { resolve } from "node:path"
import * as Effect from "effect/Effect"
import * as Layer from "effect/Layer"
import * as TestClock from "effect/testing/TestClock"
import { linkedList } from "#core/list/follow"
import { readBoxes } from "#core/markdown/read"
import { writeFiles } from "#harness/host/sandbox"
import { answerTo } from "#plugin/command/arguments"
import { Agent, classify } from "#runner/agent/agent"
import { Checks } from "#runner/checks"
import { refuse } from "#runner/error"
import { checkpointsIn, folderFor, Journal, journalIn } from "#runner/journal"
import { runPlan } from "#runner/run"
import { waitLimit } from "#runner/schedule"
import { DEFAULTS } from "#runner/state"
import { progressLines, publicEvents } from "#runner/views/progress"
import { markdownReport, plainReport } from "#runner/views/report"
import { rowsOf } from "#runner/views/rows"
import { Workspace } from "#runner/workspace/workspace"
import { PLAIN_GIT } from "./folder.ts"
import { INIT, scratchFolders, sh } from "./repository.ts"

export const box = (mark, text, ...checks) =>
  `- [${mark}] ${text}\n${checks.map((command) => `  verify: \`${command}\`\n`).join("")}`

/** An open item that is done once a file of its name exists. */
export const item = (name) => box(" ", name, `test -f ${name}`)

export const marksOf = (plan) => [...plan.matchAll(/\[(.)\]/g)].map(([, mark]) => mark).join("")

/** Each item of a report, as its verdict and its title. */
export const states = (out) =>
  out
    .match(/^(verified|ticked|review|blocked|open|working|failing|withdrawn) +.*/gm)
    ?.map((line) => line.replace(/ +/, " "))

/** What the commands print that a report offers for the files which both the model and the user changed. */
export const sharedVersions = (made, state) =>
  (plainReport(state).match(/git --git-dir\S+ show \w+/g) ?? []).map(made.sh).join("")

/** Gives the function that makes a project. `model` plays each turn, and `script` prepares the folder. */
export function projects() {
  const folderWith = scratchFolders()
  let variables = {}
  beforeEach(() => {
    variables = { ...process.env }
  })
  afterEach(() => {
    for (const name of Object.keys(process.env)) if (!(name in variables)) delete process.env[name]
    Object.assign(process.env, variables)
  })
  return (plan, model = ({ write, item }) => write(item), script = INIT) => {
    const home = folderWith("mkdir project")
    Object.assign(process.env, PLAIN_GIT, { XDG_DATA_HOME: `${home}/data`, OPENCODE_TODO_DB: "" })
    const project = new Project(`${home}/project`, model)
    if (plan !== undefined) writeFiles(project.folder, { "TODO.md": plan })
    project.sh(script)
    return project
  }
}

class Project {
  /** Every message that a session got. */
  prompts = []
  sessions = new Map()
  /** For the test clock, which goes on from one run to the next. */
  now = Date.now()
  /** What the fake host allows, and why it cannot read a session's list. */
  allows = (action) => action !== "external_directory"
  listProblem = undefined

  constructor(folder, model) {
    Object.assign(this, { folder, model, file: `${folder}/TODO.md` })
  }

  read = (name) =>
    existsSync(resolve(this.folder, name)) ? readFileSync(resolve(this.folder, name), "utf8") : undefined
  sh = (script) => sh(this.folder, script)
  marks = () => marksOf(this.read(this.file))
  home = () => Effect.runSync(folderFor(this.file))
  journal = () => journalIn(this.home())
  /** The items that each turn was for. */
  turns = () => this.prompts.filter(({ startsTurn }) => startsTurn).map(({ item }) => item)
  command = (name, ...args) => answerTo([name, this.file, ...args])
  diff = async (title) => `${(await this.command("diff", ...(title ? ["--item", title] : []))).output}`

  /**
   * `interruptAt` and `killAt` are shown each event and its number. The first stops the run as Ctrl-C does. The second
   * leaves it hanging for good, so that nothing is tidied up.
   */
  async run({ accept = false, interruptAt, killAt, folder = this.folder, timeout = 20_000, ...settings } = {}) {
    const seen = { lines: [], events: [], published: [], state: undefined, isKilled: false }
    const interrupted = Promise.withResolvers()
    const killed = Promise.withResolvers()
    const home = this.home()
    const program = Effect.gen({ self: this }, function* () {
      const clock = yield* TestClock.testClockWith(Effect.succeed)
      yield* clock.setTime(this.now)
      const pass = (milliseconds) => Effect.runPromise(clock.adjust(Math.max(milliseconds, 0)))
      const observe = (event, state, before) => {
        seen.events.push(event)
        seen.state = state
        seen.lines.push(...progressLines(event, state, before))
        seen.published.push(...publicEvents(event, state, before))
        this.now = event.time
        if (event.type === "waiting" && !event.byHost && !waitLimit(state))
          setImmediate(() => pass(event.until - event.time))
        if (interruptAt?.(event, seen.events.length)) interrupted.resolve({ exitCode: 130, message: "Interrupted." })
        seen.isKilled ||= killAt?.(event, seen.events.length) === true
      }
      const hang = Effect.suspend(() =>
        seen.isKilled ? Effect.andThen(Effect.sync(killed.resolve), Effect.never) : Effect.void,
      )
      const mortal = Journal.useSync((journal) => ({
        ...journal,
        record: (event) => Effect.andThen(journal.record(event), hang),
      }))
      const services = Layer.mergeAll(
        Layer.provide(Layer.effect(Journal, mortal), Journal.layer(home, observe)),
        Workspace.layer(folder, checkpointsIn(home), settings.commit === true),
        this.agent(folder, { pass, now: () => clock.currentTimeMillisUnsafe(), isKilled: () => seen.isKilled }),
      ).pipe(Layer.provideMerge(Checks.layer(timeout, folder)))
      const request = { file: this.file, settings: { ...DEFAULTS, ...settings }, accept }
      return yield* Effect.provide(
        runPlan({ ...request, interruption: Effect.promise(() => interrupted.promise) }),
        services,
      )
    })
    const ending = await Promise.race([
      Effect.runPromise(Effect.provide(program, TestClock.layer({ warningDelay: "1 hour" }))),
      killed.promise,
    ])
    if (this.failure) throw this.failure
    const { state, events, published } = seen
    const verdicts = rowsOf(state).map(({ status, title }) => `${status} ${title}`)
    const texts = { out: plainReport(state), markdown: markdownReport(state), progress: seen.lines.join("\n") }
    return { code: ending?.exitCode, message: ending?.message, verdicts, state, events, published, ...texts }
  }

  agent(folder, clock = {}) {
    const send = (request, startsTurn) => {
      const session = this.sessions.get(request.session)
      if (request.checklist) session.list = linkedList("", readBoxes(request.checklist).items).items
      this.prompts.push({ ...request, item: session.item, hasList: session.without.length === 0, startsTurn })
      return session
    }
    const prompt = (request, emit) => {
      const turn = { isOver: false }
      const session = send(request, true)
      const isOver = () => turn.isOver || clock.isKilled?.()
      const tools = toolsFor({ folder, session, emit, isOver, clock })
      const count = this.turns().filter((item) => item === session.item).length
      const play = async () => {
        const words = await this.model({
          ...tools,
          item: session.item,
          turn: count,
          text: request.text,
          model: request.model,
          hasTools: !session.without.includes("all"),
        })
        await tools.emit({ type: "step", tokens: 100, cost: 0.01 })
        await tools.emit({ type: "said", text: typeof words === "string" ? words : "Done." })
        await tools.emit({ type: "idle" })
      }
      play().catch((error) => {
        this.failure = error
        emit({ type: "idle" })
      })
      return Effect.addFinalizer(() => Effect.sync(() => Object.assign(turn, { isOver: true })))
    }
    return Layer.succeed(Agent, {
      connect: () => Effect.void,
      open: (item, without) =>
        Effect.sync(() => {
          const id = `ses_${this.sessions.size + 1}`
          this.sessions.set(id, { item, without, list: [] })
          return id
        }),
      prompt: (request, emit) => Effect.suspend(() => prompt(request, emit)),
      tell: (request) => Effect.sync(() => void send(request, false)),
      listOf: (id) =>
        Effect.suspend(() =>
          this.listProblem ? refuse(this.listProblem) : Effect.succeed(this.sessions.get(id).list),
        ),
      allows: (action, path) => this.allows(action, path),
      handOver: Effect.succeed,
      setupCommand: Effect.sync(() => this.setupCommand),
    })
  }
}

let calls = 0

/** What a scripted model can do. Once its turn is over, each of these waits for good. */
function toolsFor({ folder, session, emit: send, isOver, clock }) {
  const unlessOver = (value) => (isOver() ? new Promise(() => {}) : value)
  /** Resolves once the run has dealt with this event, which it shows by looking at the next. */
  const emit = async (event) => {
    await unlessOver()
    const { promise, resolve } = Promise.withResolvers()
    send(event)
    send({
      get type() {
        return resolve() ?? "test"
      },
    })
    return unlessOver(await promise)
  }
  const call = async (files, act, command) => {
    await unlessOver()
    const id = `call_${++calls}`
    const { refusal, env } = await unlessOver(
      await new Promise((answer) => send({ type: "call", id, files, command, answer })),
    )
    const output = refusal ?? (await act(env))
    await emit({ type: "result", id, content: `${output}` })
    await emit({ type: "step", tokens: 100, cost: 0.01 })
    return refusal
  }
  const setStatus = (text, fields) => {
    session.list = session.list.map((one) => (one.content.includes(text) ? { ...one, ...fields } : one))
  }
  return {
    emit,
    write: (path, text = "Work\n") =>
      call([resolve(folder, path)], () => writeFiles("/", { [resolve(folder, path)]: text }) ?? path + text),
    /** `during` is run while the command is. */
    sh: (script, during) =>
      call(
        undefined,
        async (env) => {
          const { stdout } = spawnSync("sh", ["-c", script], { cwd: folder, env: { ...process.env, ...env } })
          await during?.()
          return script + stdout
        },
        script,
      ),
    tick: (text = "") => setStatus(text, { status: "completed" }),
    block: (note, text = "") => setStatus(text, { status: "blocked", note }),
    replaceList: (list) => Object.assign(session, { list: list.items }),
    fail: (error) => emit({ type: "idle", failure: classify({ message: "Scripted failure.", ...error }) }),
    now: clock.now,
    /** Lets time pass without a word from the model. */
    wait: async (seconds) => {
      for (let left = seconds; left > 0 && !isOver(); left -= 10) {
        await clock.pass(Math.min(left, 10) * 1000)
        await new Promise(setImmediate)
      }
      await unlessOver()
    },
  }
}

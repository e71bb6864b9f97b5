// The Agent on a real host. It keeps one server for the whole run, answers its permission prompts, and passes on what
// happens in the one session that is at work.
import { existsSync } from "node:fs"
import { homedir } from "node:os"
import { relative } from "node:path"
import * as Effect from "effect/Effect"
import * as Exit from "effect/Exit"
import * as Layer from "effect/Layer"
import * as Scope from "effect/Scope"
import { currentList } from "#core/journal/journal"
import { defaultPath } from "#core/storage/database"
import { Store, sessionOf } from "#core/storage/store"
import { CommandError, orFail, refuse } from "../error.ts"
import { type Answer, listen, type Question } from "../link.ts"
import { endProcesses, MARK } from "../processes.ts"
import { OUTSIDE_A_TURN, PERMISSION_REFUSED } from "../prompts.ts"
import { repositoryOf } from "../workspace/git.ts"
import { Agent, type AgentEvent, HostLost, type TurnRequest } from "./agent.ts"
import { openCode1 } from "./opencode1.ts"
import { openCode2 } from "./opencode2.ts"
import {
  type Adapter,
  type Address,
  clientOf,
  type Host,
  passwordVariables,
  type Rule,
  type Signal,
  startServer,
} from "./server.ts"

interface Connection {
  readonly host: Host
  readonly address: Address
  readonly adapter: Adapter
  readonly rules: ReadonlyArray<Rule>
  readonly scope: Scope.Closeable
  isLost: boolean
}

interface Turn extends TurnRequest {
  emit(event: AgentEvent): void
  /** The session with its subagents, and the calls that each has running. */
  readonly sessions: Map<string, Set<string>>
  hasPlugin?: true
  hasRunCommands?: boolean
  isWorking?: boolean
}

const STARTS = 3
const ABORT_LIMIT = 15_000
/** OpenCode 2 wakes a session when a command that it ran in the background ends. */
const TIME_TO_WAKE = 300

/** `findHost` is run when the first session is needed. `plan` gives the plan's real path, by which `watch` asks. */
export function hostedAgent(
  findHost: Effect.Effect<Host, CommandError>,
  folder: string,
  plan: () => string,
): Layer.Layer<Agent, CommandError> {
  return Layer.effect(Agent, make(findHost, folder, plan))
}

const make = Effect.fnUntraced(function* (
  findHost: Effect.Effect<Host, CommandError>,
  folder: string,
  plan: () => string,
) {
  const lifetime = yield* Effect.scope
  const theHost = yield* Effect.cached(findHost)
  const root = (yield* repositoryOf(folder))?.root ?? "/"
  const ours = new Set<string>()
  let connection: Connection | undefined
  let turn: Turn | undefined

  const onSignal = ({ adapter, host }: Pick<Connection, "adapter" | "host">, signal: Signal): void => {
    const calls = turn?.sessions.get(signal.session)
    if (!turn || !calls) return
    const isRoot = signal.session === turn.session
    if (signal.type === "child") {
      turn.sessions.set(signal.child, new Set())
      ours.add(signal.child)
    } else if (signal.type === "permission") {
      // OpenCode 1 asks after three equal calls. The run has a rule of its own for that.
      const isGranted = host.auto || signal.action === "doom_loop"
      if (!isGranted) turn.emit({ type: "permissionRefused", text: signal.text })
      adapter.permit(signal.session, signal.id, isGranted ? undefined : PERMISSION_REFUSED).catch(() => {})
    } else if (signal.type === "working") {
      turn.isWorking = true
      if (!turn.hasPlugin) turn.emit({ type: "lost", error: lacksPlugin(host) })
    } else if (["idle", "said", "compacted"].includes(signal.type) && !isRoot) turn.emit({ type: "streaming" })
    // An "idle" before any work is the late end of the session's last turn.
    else if (signal.type !== "idle" || turn.isWorking || signal.failure) {
      if (signal.type === "result") calls.delete(signal.id)
      // A tool that another tool has called gets no event of its own.
      if (signal.type === "step") for (const id of calls) calls.delete(id) && turn.emit({ type: "result", id })
      if (signal.type === "idle") turn.isWorking = false
      turn.emit(signal)
    }
  }

  const onQuestion = async (question: Question): Promise<Answer | undefined> => {
    if (!connection) return undefined
    const { host, address } = connection
    const passwords = passwordVariables(host, address)
    if (question.type === "watch") {
      const server = host.line === 1 ? ["attach", address.url, "--dir", folder] : ["--server", address.url]
      const session = turn?.session ?? [...ours].at(-1)
      return session && question.file === plan()
        ? { command: [host.command, ...server, "--session", session], env: passwords }
        : undefined
    }
    const calls = turn?.sessions.get(question.session)
    if (!turn || !calls)
      return ours.has(question.session) && question.type === "call" ? { refusal: OUTSIDE_A_TURN } : undefined
    turn.hasPlugin = true
    if (question.type === "prompt") return question.session === turn.session ? { checklist: turn.checklist } : undefined
    calls.add(question.id)
    turn.hasRunCommands ||= question.files === undefined
    const { emit } = turn
    const answer = await new Promise<Answer>((answer) =>
      emit({ type: "call", id: question.id, files: question.files, command: question.command, answer }),
    )
    const hidden = Object.fromEntries(Object.keys(passwords).map((name) => [name, null]))
    return { ...answer, env: { ...hidden, [MARK]: "model", ...answer.env } }
  }
  yield* Effect.acquireRelease(
    orFail("The run cannot listen for the plugin", () => listen(folder, onQuestion)),
    (stop) => Effect.sync(stop),
  )

  const start = Effect.fnUntraced(function* (host: Host, scope: Scope.Closeable) {
    const address = host.attach ?? (yield* Scope.provide(startServer(host, folder), scope))
    const { call, subscribe } = clientOf(host, address, folder)
    const adapter = host.line === 1 ? openCode1(call, host) : openCode2(call, host, folder)
    const agents = (yield* ask(host, () => adapter.agents())).filter(({ isPrimary }) => isPrimary)
    const agent = host.agent === undefined ? agents[0] : agents.find(({ name }) => name === host.agent)
    const names = agents.map(({ name }) => name).join(", ")
    if (!agent) return yield* refuse(`No primary agent is named '${host.agent}'. There are: ${names}.`)
    const made: Connection = { host, address, adapter, rules: agent.rules, scope, isLost: false }
    const onEvent = (event: unknown): void => {
      const signal = adapter.translate(event)
      if (signal) onSignal(made, signal)
    }
    const onEnd = (): void => {
      made.isLost = true
      if (connection === made)
        turn?.emit({ type: "lost", error: new HostLost({ message: `${host.name} has stopped.` }) })
    }
    const signal = yield* Scope.provide(Effect.abortSignal, scope)
    yield* ask(host, () => subscribe(signal, onEvent, onEnd))
    return made
  })

  const connect = Effect.fnUntraced(function* <R>(onStart: (problem?: string) => Effect.Effect<void, CommandError, R>) {
    if (!connection || connection.isLost) yield* onStart()
    const host = yield* theHost
    for (let starts = 1; !connection || connection.isLost; starts++) {
      if (connection) yield* Scope.close(connection.scope, Exit.void)
      const scope = yield* Scope.fork(lifetime)
      const again = Effect.fnUntraced(function* ({ message }: HostLost) {
        yield* Scope.close(scope, Exit.void)
        if (starts >= STARTS || host.attach) return yield* refuse(message)
        yield* onStart(`${message} It is started again.`)
        return undefined
      })
      connection = yield* Effect.catchTag(start(host, scope), "HostLost", again)
    }
  })

  const use = <A>(request: (adapter: Adapter) => Promise<A>): Effect.Effect<A, HostLost | CommandError> =>
    Effect.suspend(() => {
      const present = connection
      if (!present || present.isLost) return Effect.fail(new HostLost({ message: "The host's server has stopped." }))
      return Effect.tapErrorTag(
        ask(present.host, () => request(present.adapter)),
        "HostLost",
        () => Effect.sync(() => Object.assign(present, { isLost: true })),
      )
    })

  /** A server that does not stop a session is ended. */
  const stop = (sessions: ReadonlyArray<string>): Effect.Effect<void> =>
    use((adapter) => Promise.all(sessions.map(adapter.abort))).pipe(
      Effect.interruptible,
      Effect.timeout(ABORT_LIMIT),
      Effect.catch(() =>
        connection ? Scope.close(Object.assign(connection, { isLost: true }).scope, Exit.void) : Effect.void,
      ),
      Effect.asVoid,
    )

  const endTurn = Effect.fnUntraced(function* (ended: Turn) {
    turn = undefined
    if (ended.isWorking !== false) yield* stop([...ended.sessions.keys()])
    if (ended.hasRunCommands && (yield* endProcesses("model")))
      yield* Effect.andThen(Effect.sleep(TIME_TO_WAKE), stop([...ended.sessions.keys()]))
  })

  return Agent.of({
    connect,
    open: (title, without) => use((adapter) => adapter.create(title, without)),
    prompt: Effect.fnUntraced(function* (request, emit) {
      const begin = Effect.sync(() => {
        ours.add(request.session)
        turn = { ...request, emit, sessions: new Map([[request.session, new Set()]]) }
        return turn
      })
      yield* Effect.acquireRelease(begin, endTurn)
      yield* use((adapter) => adapter.send(request.session, request.text, request.model, true))
    }),
    tell: ({ session, text, model }) => Effect.asVoid(use((adapter) => adapter.send(session, text, model, false))),
    listOf: (session) => listOf(session, folder),
    allows: (action, path) => {
      if (action === "external_directory" && connection?.host.auto) return true
      // OpenCode 2 allows everything by default, so only a rule that names the action opens a folder outside.
      const rules = connection?.rules.filter((rule) =>
        action === "external_directory" ? rule.action === action : fits(rule.action, action),
      )
      const spellings = [path, relative(folder, path), relative(root, path)]
      return rules?.findLast(({ resource }) => spellings.some((one) => fits(resource, one)))?.effect === "allow"
    },
    handOver: (session) => use((adapter) => adapter.handOver(session)),
    setupCommand: use((adapter) => adapter.setupCommand()),
  })
})

function ask<A>({ name, attach }: Host, request: () => Promise<A>): Effect.Effect<A, HostLost | CommandError> {
  const lost = (error: Error) =>
    new HostLost({ message: `${name} does not answer${attach ? ` at ${attach.url}` : ""} (${error.message}).` })
  return Effect.tryPromise({
    try: request,
    catch: (error) => (error instanceof CommandError ? error : lost(error as Error)),
  })
}

function lacksPlugin({ name, attach }: Host): CommandError {
  const message = attach
    ? `The server at ${attach.url} does not load this version of the todo plugin, or runs on another machine. Leave it out, and the run starts its own.`
    : `${name} did not load the todo plugin. opencode-todo doctor says what to mend.`
  return new CommandError({ message })
}

/** The hosts' wildcards: "*" stands for any text, and "?" for one character. */
function fits(pattern: string, text: string): boolean {
  const escaped = pattern.replace(/^(?:~|\$HOME)(?=\/)/, homedir()).replace(/[.+^${}()|[\]\\]/g, "\\$&")
  return new RegExp(`^${escaped.replaceAll("*", ".*").replaceAll("?", ".")}$`, "s").test(text)
}

/** The plugin has stored the session's list. A failure to read it is an error, and never a list without ticks. */
const listOf = Effect.fnUntraced(function* (id: string, directory: string) {
  const path = defaultPath()
  const read = Effect.gen(function* () {
    const store = yield* Store
    const session = (yield* store.allSessions).find(({ key }) => sessionOf(key) === id)
    if (!session)
      return yield* refuse(
        `The plugin has not stored the session's todo list in ${path}. opencode-todo doctor says what to mend.`,
      )
    return (yield* currentList(yield* store.readJournalOf(session))).items
  })
  if (!existsSync(path))
    return yield* refuse(`The plugin could not make its database ${path}. opencode-todo doctor says what to mend.`)
  return yield* Effect.mapError(
    Effect.provide(read, Store.readOnly(path, directory)),
    ({ message }) => new CommandError({ message }),
  )
})

// One real host of each version serves a whole `bun test`, with a project folder for each set of options.
import { describe, expect, setDefaultTimeout, test } from "bun:test"
import { ask } from "#harness/host/ask"
import { Rig } from "#harness/host/rig"
import { QUICK_START, VERSIONS } from "#harness/host/sandbox"
import { reminders } from "#harness/model/request"
import { call } from "#harness/model/server"
import { openDatabase } from "./database.ts"
import { lines, list } from "./lists.ts"

class TestRig extends Rig {
  projects = new Map()
  started

  /** A step that calls a tool other than ours. */
  get work() {
    return { calls: [this.read()] }
  }

  /** Three calls in one step. They differ, since OpenCode 1 stops to ask at three that are the same. */
  get parallel() {
    return { calls: ["notes.txt", "opencode.json", "./notes.txt"].map((path) => this.read(path)) }
  }

  works(amount) {
    return Array.from({ length: amount }, () => this.work)
  }

  /** A new session, in the project that has these settings. */
  async open({ protocol, fields, ...settings } = {}) {
    this.started ??= this.start()
    await this.started
    const key = JSON.stringify(settings)
    if (!this.projects.has(key))
      this.projects.set(key, this.sandbox.project({ files: { "dot.png": PNG }, ...settings }))
    return this.session(this.projects.get(key), protocol, fields)
  }

  ask(session, question = {}) {
    return ask(this.server, session.directory, { session: session.id, ...question })
  }

  /** The list as the user would be shown it. */
  async list(session, question) {
    return lines((await this.ask(session, question)).list)
  }

  /** The session's rows in our database. */
  stored(session) {
    using database = openDatabase(this.sandbox.database, { readonly: true })
    return database.query("SELECT * FROM journal WHERE session_id = ?").all(session.id)
  }

  /** A new session, in a project of its own that is a git repository, as the host's snapshots need. */
  async inRepository(settings) {
    await this.open()
    const directory = this.sandbox.project(settings)
    const git = "git init -q && git add -A && git -c user.name=test -c user.email=test@example.invalid commit -qm Start"
    await Bun.$`sh -c ${git}`.cwd(directory)
    return this.session(directory)
  }

  /** Permission rules, each an action, a resource and an effect, as this host's config writes them. */
  rules(...rules) {
    if (this.version === 2)
      return { permissions: rules.map(([action, resource, effect]) => ({ action, resource, effect })) }
    return {
      permission: Object.fromEntries(rules.map(([action, resource, effect]) => [action, { [resource]: effect }])),
    }
  }

  rule(tool, effect) {
    return this.version === 1 ? { permission: { [tool]: effect } } : this.rules([tool, "*", effect])
  }
}

const PNG = Buffer.from(
  "iVBORw0KGgoAAAANSUhEUgAAAAEAAAABCAYAAAAfFcSJAAAADUlEQVR42mP8z8BQDwAEhQGAhKmMIQAAAABJRU5ErkJggg==",
  "base64",
)
const shared = new Map()
const all = []

export function ownRig(version, env) {
  const rig = new TestRig(version, { ...QUICK_START, OPENCODE_EXPERIMENTAL_BACKGROUND_SUBAGENTS: "true", ...env })
  all.push(rig)
  return rig
}

export function onBothHosts(name, body, versions = VERSIONS) {
  setDefaultTimeout(300_000)
  for (const version of versions) {
    if (!shared.has(version)) shared.set(version, ownRig(version))
    describe(`OpenCode ${version}: ${name}`, () => body(shared.get(version)))
  }
}

/** For tests of our own measuring tools. They run on OpenCode 2, and with FULL=1 on both hosts. */
export const onOneHost = (name, body) => onBothHosts(name, body, process.env.FULL ? VERSIONS : [2])

/** For those of them that start many hosts. They run only with FULL=1. */
export const slowTest = test.if(Boolean(process.env.FULL))

export const stopHosts = () => Promise.all(all.map((rig) => rig.stop()))

/** Settings that many tests share, and with them a project. */
export const EAGER = { options: { reminder: { mode: "append-only", staleAfter: 1 } } }

export const write = (...items) => call("todowrite", { todos: list(...items) })
export const create = (...items) => call("todo", { action: "create", items })
export const check = (index) => call("todo", { action: "check", index })
export const together = (...replies) => ({ calls: replies.flatMap((reply) => reply.calls) })

/** How many reminders each request holds. */
export const counts = (requests) => requests.map((request) => reminders(request).length)

export const prompts = async (session) => (await session.transcript()).filter((message) => message.role === "user")
export const calls = async (session) => (await session.transcript()).flatMap((message) => message.calls)

/** A scripted step that does not answer until it is opened. */
export function gate(reply = { text: "Done." }) {
  const reached = Promise.withResolvers()
  const opened = Promise.withResolvers()
  return {
    step: (request) => {
      reached.resolve(request)
      return opened.promise.then(() => reply)
    },
    reached: reached.promise,
    open: opened.resolve,
  }
}

const exact = (request) => request.blocks.map((block) => block.exact)

export function expectExtends(later, earlier, length = earlier.blocks.length) {
  expect(exact(later).slice(0, length)).toEqual(exact(earlier).slice(0, length))
}

// The checklist's state. The server owns the lists: we ask when a session is shown, undone, redone or goes idle, and
// are told of every edit in between. Nobody tells us when a linked file is edited, so an idle session with one keeps asking.

import type { View } from "#core/host/view"
import { oneLine } from "#core/list/plain"
import type { Options } from "#core/options"
import { Recent } from "#core/recent"
import type { Answer, Question } from "../protocol.ts"
import type { Scene } from "./layout.ts"
import { createEffect, createMemo, createSignal, indexArray, onCleanup, untrack } from "./runtime.ts"
import { offerToMention, remember, type Seen, withNumbers } from "./seen.ts"
import { type Followed, followSubagents } from "./subagents.ts"
import type { Terminal } from "./terminal.ts"
import { advance, isSinceLastPrompt, type Turn, timeOfNewest } from "./turn.ts"

/** Stands for the session of the home screen, which has none yet. */
const HOME = ""
/** Milliseconds between two questions about a linked file. */
const POLL = 2000
const NO_LIST: View = { list: [] }

export interface Hud {
  readonly terminal: Terminal
  /** False until the server has answered, which it never does with the plugin off. */
  options(): Options["hud"]
  /** The session on screen, or the home screen. */
  scene(): Scene | undefined
  view(session: string | undefined): View
  /** The caller tells the user of a problem in the answer. */
  ask(question: Question): Promise<Answer>
  toggle(): void
}

/** Call within a reactive root. */
export function createHud(terminal: Terminal): Hud {
  const [answered, setAnswered] = createSignal<Options["hud"]>(false)
  const options = createMemo(answered, false, { equals: Bun.deepEquals })
  const [seen, setSeen] = createSignal(new Recent<Seen>(), { equals: false })
  /** Counts questions and notices, so that an answer which either has overtaken is dropped. */
  const versions = new Recent<number>()
  const bump = (session: string): number => {
    const version = (versions.get(session) ?? 0) + 1
    versions.set(session, version)
    return version
  }
  const view = (session: string | undefined): View => seen().get(session ?? HOME)?.view ?? NO_LIST
  const warn = (problem: string | undefined): void => {
    if (problem) terminal.toast(oneLine(problem), "warning")
  }

  const accept = (session: string, next: View, isNotice: boolean): void =>
    untrack(() => {
      const time = timeOfNewest(session === HOME ? [] : terminal.messages(session))
      setSeen(seen().set(session, remember(seen().get(session), next, time, isNotice)))
    })

  let unanswered = 0
  const ask = async (question: Question): Promise<Answer> => {
    const { session = HOME } = question
    const version = bump(session)
    const undone = question.session && terminal.undone(session)
    const undoneAt = undone && (await terminal.timeOf(session, undone))
    unanswered++
    const answer = await terminal
      .ask({ ...question, ...(undoneAt && { undoneAt, undoneFrom: undone }) })
      .finally(() => unanswered--)
    setAnswered(answer.hud)
    if (!answer.list) return answer
    const numbered = { ...answer, list: withNumbers(answer.list) }
    if (versions.get(session) === version) accept(session, numbered, false)
    return numbered
  }

  // A server without the plugin does not answer, and the checklist stays away.
  const refresh = (question: Question, report = warn, retries = 3): void =>
    void untrack(() => ask(question)).then(
      (answer) => {
        report(answer.problem)
        // A busy host may not have handed the transcript over in time, and an idle session brings no further question.
        if (question.session && answer.hud && !answer.list && retries > 0)
          setTimeout(() => refresh(question, () => {}, retries - 1), 2000).unref()
      },
      () => {},
    )
  refresh({})
  terminal.listen((notice) => {
    if ("problem" in notice) return warn(notice.problem)
    bump(notice.session)
    accept(notice.session, { ...notice, list: withNumbers(notice.list) }, true)
  })

  const current = createMemo(terminal.current)
  const within = <A>(read: (session: string) => A, otherwise: A): (() => A) =>
    createMemo(
      () => {
        const session = current()
        return session ? read(session) : otherwise
      },
      otherwise,
      { equals: Bun.deepEquals },
    )
  const busy = within(terminal.busy, false)
  const undone = within(terminal.undone, undefined)
  const running = within(terminal.subagents, [])

  let asked: string | undefined
  createEffect(() => {
    const session = current()
    const subject = `${session} ${undone()}`
    if (session && (!busy() || subject !== asked)) refresh({ session })
    // Back on the home screen. The answer repeats any mistake in the options, which the user has been told of.
    if (!session && asked !== undefined) refresh({}, () => {})
    asked = subject
  })
  const isLinked = within((session) => view(session).file !== undefined, false)
  createEffect(() => {
    const session = current()
    if (!session || !isLinked() || busy()) return
    const timer = setInterval(() => unanswered === 0 && refresh({ session }, () => {}, 0), POLL)
    onCleanup(() => clearInterval(timer))
  })
  createEffect(indexArray(running, (subagent) => createEffect(() => refresh({ session: subagent().id }))))

  const followed = new Recent<ReadonlyArray<Followed>>()
  const subagents = within((session) => {
    const next = followSubagents(followed.get(session) ?? [], running(), view(session).list, terminal.messages(session))
    followed.set(session, next)
    return next
  }, [])

  const [now, setNow] = createSignal(Date.now())
  createEffect(() => {
    if (!busy()) return
    setNow(Date.now())
    const timer = setInterval(() => setNow(Date.now()), 1000)
    onCleanup(() => clearInterval(timer))
  })
  const turn = createMemo<Turn | undefined>((previous) => {
    const session = current()
    return session && busy() ? advance(previous, session, terminal.messages(session)) : undefined
  })

  const scene = createMemo((): Scene | undefined => {
    if (!options()) return undefined
    const session = current()
    const known = seen().get(session ?? HOME)
    const messages = session ? terminal.messages(session) : []
    const underWay = turn()
    return {
      list: view(session).list,
      file: view(session).file,
      skipped: view(session).skipped,
      fileProblem: view(session).fileProblem,
      turn: underWay && { elapsed: now() - underWay.start, tokens: underWay.tokens },
      changedSincePrompt: isSinceLastPrompt(known?.changedAt, messages),
      settledLast: known?.settledLast,
      offer: known && offerToMention(known, messages),
      subagents: subagents().map((subagent) => ({ ...subagent, list: view(subagent.id).list })),
      open: terminal.open(),
    }
  })

  return { terminal, options, scene, view, ask, toggle: () => terminal.setOpen(!terminal.open()) }
}

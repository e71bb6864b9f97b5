// The checklist's state. The server owns the lists: we ask for one when its session is shown, undone, redone or goes
// idle, and the server sends a notice of every edit in between.
import { isAtWork, listWithMarks, type View } from "#core/host/view"
import { oneLine } from "#core/list/plain"
import type { Options } from "#core/options"
import { Recent } from "#core/recent"
import type { Answer, Question, Timed } from "../protocol.ts"
import {
  followSubagents,
  followTurn,
  isSinceLastPrompt,
  offerToMention,
  type RunningSubagent,
  remember,
  type Seen,
  type TurnProgress,
} from "./history.ts"
import type { Scene } from "./layout.ts"
import { createEffect, createMemo, createSignal, createStableMemo, indexArray, onCleanup, untrack } from "./runtime.ts"
import type { Terminal } from "./terminal.ts"

/** The key of the home screen's view, since that screen has no session. */
const HOME = ""
/** Milliseconds between two questions about a list that may be out of date. */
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
  const current = createMemo(terminal.current)
  const ofCurrent = <A>(read: (session: string) => A, onHomeScreen: A): (() => A) =>
    createStableMemo(() => {
      const session = current()
      return session ? read(session) : onHomeScreen
    })
  const busy = ofCurrent(terminal.busy, false)
  const undone = ofCurrent(terminal.undone, undefined)
  const running = ofCurrent(terminal.subagents, [])

  const [answeredOptions, setOptions] = createSignal<Options["hud"]>(false)
  const options = createStableMemo(answeredOptions)
  /** For each session, whether its latest answer came without a list. A busy host may hand over a transcript too late. */
  const [lacksList, setLacksList] = createSignal(new Recent<boolean>(), { equals: false })
  const [seen, setSeen] = createSignal(new Recent<Seen>(), { equals: false })
  const view = (session: string | undefined): View => seen().get(session ?? HOME)?.view ?? NO_LIST
  const accept = (session: string, next: View & Timed, isNotice: boolean): void =>
    setSeen(seen().set(session, remember(seen().get(session), next, next.sentAt, isNotice)))

  /** Each session's latest question or notice. The answer to an earlier question is out of date, and is not shown. */
  const latest = new Recent<object>()
  let unanswered = 0
  const ask = async (question: Question): Promise<Answer> => {
    const { session = HOME } = question
    latest.set(session, question)
    const undoneFrom = question.session && terminal.undone(session)
    const undoneAt = undoneFrom && (await terminal.timeOf(session, undoneFrom))
    unanswered++
    const answer = await terminal
      .ask({ ...question, ...(undoneAt && { undoneAt, undoneFrom }) })
      .finally(() => unanswered--)
    setOptions(answer.hud)
    if (latest.get(session) !== question) return answer
    setLacksList(lacksList().set(session, answer.hud !== false && !answer.list))
    if (answer.list) accept(session, { ...answer, list: answer.list }, false)
    return answer
  }

  const warn = (problem: string): void => terminal.toast(oneLine(problem), "warning")
  const refresh = (session: string | undefined, { quiet = false } = {}): void =>
    void untrack(() => ask(session ? { session } : {})).then(
      ({ problem }) => problem && !quiet && warn(problem),
      // A server without the plugin does not answer, and the checklist stays away.
      () => {},
    )
  refresh(undefined)
  terminal.listen((notice) => {
    if ("problem" in notice) return warn(notice.problem)
    latest.set(notice.session, notice)
    // A notice says nothing of a run, so the last one that we heard of stays until the next answer.
    untrack(() => accept(notice.session, { ...notice, run: view(notice.session).run }, true))
  })

  let lastSubject: string | undefined
  createEffect(() => {
    const session = current()
    const subject = `${session} ${undone()}`
    // During a turn, notices keep the list current, so only another session, an undo or a redo needs a question.
    if (session && (!busy() || subject !== lastSubject)) refresh(session)
    // Back on the home screen. The answer repeats any mistake in the options, which the user has been told of.
    if (!session && lastSubject !== undefined) refresh(undefined, { quiet: true })
    lastSubject = subject
  })
  createEffect(indexArray(running, (subagent) => createEffect(() => refresh(subagent().id))))

  const sessionsToPoll = createMemo(() => {
    const session = current()
    const { file, run } = view(session)
    // No notice comes when a run moves on, or when a linked file is edited while the session is idle.
    const mayChangeUnannounced = isAtWork(run) || ((file ?? run) !== undefined && !busy())
    const own = mayChangeUnannounced || (session && lacksList().get(session)) ? [session] : []
    return [...own, ...running().flatMap(({ id }) => (lacksList().get(id) ? [id] : []))]
  })
  const isPolling = createMemo(() => sessionsToPoll().length > 0)
  repeatWhile(isPolling, POLL, () => {
    if (unanswered === 0) for (const session of sessionsToPoll()) refresh(session, { quiet: true })
  })

  const [second, tick] = createSignal(undefined, { equals: false })
  repeatWhile(busy, 1000, () => tick(undefined))
  const turn = createMemo<TurnProgress | undefined>((before) => {
    const session = current()
    return session && busy() ? followTurn(before, session, terminal.messages(session)) : undefined
  })
  const subagents = createMemo<ReadonlyArray<RunningSubagent>>((before = []) =>
    followSubagents(before, running(), view(current()).list),
  )

  const scene = createMemo((): Scene | undefined => {
    if (!options()) return undefined
    // Reading this signal redraws the turn's time each second.
    second()
    const session = current()
    const shown = view(session)
    const known = seen().get(session ?? HOME)
    const messages = session ? terminal.messages(session) : []
    const underWay = turn()
    const { run } = shown
    const isRunNews = isAtWork(run) || run?.questions.length || isSinceLastPrompt(run?.endedAt, messages)
    return {
      ...shown,
      list: listWithMarks(shown),
      run: isRunNews ? run : undefined,
      turn: underWay && { elapsed: Date.now() - underWay.start, tokens: underWay.tokens },
      changedSincePrompt: isSinceLastPrompt(known?.changedAt, messages),
      offer: known && offerToMention(known, messages),
      subagents: subagents().map((subagent) => ({ ...subagent, list: view(subagent.id).list })),
      open: terminal.open(),
    }
  })

  return { terminal, options, scene, view, ask, toggle: () => terminal.setOpen(!terminal.open()) }
}

function repeatWhile(condition: () => boolean, milliseconds: number, action: () => void): void {
  createEffect(() => {
    if (!condition()) return
    const timer = setInterval(action, milliseconds)
    onCleanup(() => clearInterval(timer))
  })
}

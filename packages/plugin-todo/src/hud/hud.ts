// The checklist's state. The server owns the lists: we ask when a session is shown, undone, redone or goes idle, and
// are told of every edit in between.

import type { Items } from "#core/list/item"
import { oneLine } from "#core/list/plain"
import type { Options } from "#core/options"
import { Recent } from "#core/recent"
import type { UserEdit } from "#core/session/user-edit"
import type { Answer } from "../protocol.ts"
import type { Scene } from "./layout.ts"
import { createEffect, createMemo, createSignal, indexArray, onCleanup, untrack } from "./runtime.ts"
import type { Terminal } from "./terminal.ts"
import { advance, type Turn } from "./turn.ts"

export interface Hud {
  readonly terminal: Terminal
  /** False until the server has answered, which it never does with the plugin off. */
  options(): Options["hud"]
  /** The session on screen. */
  scene(): Scene | undefined
  list(session: string): Items
  edit(session: string, edit: UserEdit): Promise<void>
  toggle(): void
}

/** Call within a reactive root. */
export function createHud(terminal: Terminal): Hud {
  const [answered, setAnswered] = createSignal<Options["hud"]>(false)
  const options = createMemo(answered, false, { equals: Bun.deepEquals })
  const [lists, setLists] = createSignal(new Recent<{ readonly list: Items; readonly touched: boolean }>(), {
    equals: false,
  })
  /** Counts questions and notices, so that an answer which either has overtaken is dropped. */
  const versions = new Recent<number>()
  const bump = (session: string): number => {
    const version = (versions.get(session) ?? 0) + 1
    versions.set(session, version)
    return version
  }
  const list = (session: string): Items => lists().get(session)?.list ?? []
  const warn = (problem: string): void => terminal.toast(oneLine(problem), "warning")

  const accept = (answer: Answer): void => {
    setAnswered(answer.hud)
    if (answer.problem) warn(answer.problem)
  }

  const ask = async (session: string, edit?: UserEdit): Promise<void> => {
    const version = bump(session)
    const undone = terminal.undone(session)
    const undoneAt = undone && (await terminal.timeOf(session, undone))
    const answer = await terminal.ask({
      session,
      ...(undoneAt && { undoneAt, undoneFrom: undone }),
      ...(edit && { edit }),
    })
    accept(answer)
    if (answer.list && versions.get(session) === version)
      setLists(lists().set(session, { list: answer.list, touched: false }))
  }

  // A server without the plugin does not answer, and the checklist stays away.
  const refresh = (session: string): void => void untrack(() => ask(session)).catch(() => {})
  terminal.ask({}).then(accept, () => {})
  terminal.listen((notice) => {
    if ("problem" in notice) return warn(notice.problem)
    bump(notice.session)
    setLists(lists().set(notice.session, { list: notice.list, touched: terminal.busy(notice.session) }))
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
  const subagents = within(terminal.subagents, [])

  let asked: string | undefined
  createEffect(() => {
    const session = current()
    const subject = `${session} ${undone()}`
    if (session && (!busy() || subject !== asked)) refresh(session)
    asked = subject
  })
  createEffect(indexArray(subagents, (subagent) => createEffect(() => refresh(subagent().id))))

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
    const session = current()
    const running = turn()
    if (!session || !options()) return undefined
    return {
      list: list(session),
      turn: running && {
        elapsed: now() - running.start,
        tokens: running.tokens,
        touchedList: lists().get(session)?.touched === true,
      },
      subagents: subagents().map(({ id, title }) => ({ title, list: list(id) })),
      open: terminal.open(),
    }
  })

  return { terminal, options, scene, list, edit: ask, toggle: () => terminal.setOpen(!terminal.open()) }
}

// The list in OpenCode 2's desktop app: a pill above the composer. The app takes one CommonJS file that requires only
// what the app provides. So that nothing needs building, this is that file, and it only draws what view.ts sends.
/** @import { Context, MountedSession } from "@opencode/plugin/gui" */
/** @import { Notice, Question } from "../protocol.ts" */
/** @import { PillAnswer, PillRow, PillView } from "./view.ts" */
const { Command, ComposerPill, Plugin, Style } = require("@opencode/plugin/gui")
// @ts-expect-error The app provides this module.
const solid = require("solid-js")
// @ts-expect-error The app provides this module.
const { insert, spread } = require("solid-js/web")
const { createComponent, createEffect, createMemo, createSignal, indexArray, mergeProps, onCleanup, onMount } = solid

/** @typedef {{ view(): PillView | undefined, ask(question?: Question): void }} Feed */

/** The part of ../opencode2/rpc.ts that is used here. */
const anything = /** @type {const} */ ({ type: "object" })
const RPC = {
  id: "opencode-plugin-todo",
  methods: { pill: { input: anything, output: anything } },
  events: { notice: { schema: anything } },
}

const CAPSULES = /** @type {const} */ ({
  working: { icon: "checklist" },
  stuck: { icon: "checklist", tone: "warning" },
  finished: { icon: "circle-check", tone: "success" },
})
/** @type {Partial<Record<PillRow["state"], "check" | "dash" | "close">>} */
const MARKS = { done: "check", verified: "check", claimed: "check", blocked: "dash", cancelled: "close" }
/** @type {Record<string, number>} */
const DISTANCES = { ArrowUp: -1, k: -1, ArrowDown: 1, j: 1, PageUp: -10, PageDown: 10, Home: -Infinity, End: Infinity }
const UNDO = /** @type {const} */ ({ action: "undo" })

exports.default = Plugin.define({
  setup(context) {
    const feed = follow(context)
    context.add(Style, STYLE)
    // The app's own pill knows only the last `todowrite`.
    context.add(Style, () => (feed.view() ? "[data-component=session-todo-pill] { display: none }" : ""))
    context.add(ComposerPill, {
      id: "list",
      show: () => {
        const view = feed.view()
        return view?.rows.length ? { label: view.label, title: view.title, ...CAPSULES[view.outlook] } : undefined
      },
      menu: (input) => {
        // A pill that goes away while it is open would come back open, and take the focus.
        onCleanup(() => input.close())
        return panel(context, feed)
      },
    })
    context.add(Command, () => ({
      id: "open",
      title: "View and edit todos (tasks)",
      description: "Open the list, or add to it with /todos add …",
      section: /** @type {const} */ ("session"),
      bind: "mod+shift+k",
      slash: { name: "todos", arguments: /** @type {const} */ (true) },
      enabled: feed.view() !== undefined,
      run: (typed = "") => {
        const content = /^\s*add\s+(\S.*)/s.exec(typed)?.[1]
        if (content) return feed.ask({ edit: { action: "add", content } })
        // The app lets no plugin open its pill.
        const capsule = document.querySelector('[data-slot=session-plugin-pill][aria-label^="Todos: "]')
        if (capsule instanceof HTMLElement) capsule.click()
        else context.toast.show({ title: "No todos yet. /todos add … adds one." })
      },
    }))
  },
})

/**
 * The list of the session on screen. It is asked for when the session is shown, undone, redone, starts or stops work,
 * and whenever the server says that it changed.
 * @param {Context} context
 * @returns {Feed}
 */
function follow({ sessions, toast }) {
  const [last, setLast] = createSignal()
  /** One question at a time, so that no answer overtakes another. */
  let queue = Promise.resolve()

  /** @type {(session: MountedSession, question?: Question) => void} */
  const ask = (session, question) => {
    queue = queue.then(async () => {
      const { view, problem } = await askServer(session, question)
      if (view || !question) setLast({ key: session.key, view })
      if (problem) toast.show({ title: "Todos", description: problem })
    })
  }

  createEffect(() => {
    const session = sessions.current()
    if (!session || session.pending || !session.server.connected) return
    const { client, data } = session.server
    const stop = client.rpc(RPC).events.on("notice", (event) => {
      const notice = /** @type {Notice} */ (event.data)
      if ("problem" in notice) toast.show({ title: "Todos", description: notice.problem })
      else if (notice.session === session.id) ask(session)
    })
    onCleanup(stop)
    const stage = createMemo(() => `${data.session.status(session.id)} ${undoneFrom(session)}`)
    createEffect(() => stage() && ask(session))
  })

  return {
    view: () => (last()?.key === sessions.current()?.key ? last()?.view : undefined),
    ask: (question) => {
      const session = sessions.current()
      if (session) ask(session, question)
    },
  }
}

/** @type {(session: MountedSession) => string | undefined} */
const undoneFrom = ({ id, server }) => server.data.session.get(id)?.revert?.messageID

/** @type {(session: MountedSession, question?: Question) => Promise<PillAnswer>} */
async function askServer(session, question) {
  const { id, directory, server } = session
  try {
    const messageID = undoneFrom(session)
    const undone = messageID && (await server.client.session.message.get({ sessionID: id, messageID }))
    const asked = { ...question, session: id, ...(undone && { undoneFrom: undone.id, undoneAt: undone.time.created }) }
    return /** @type {PillAnswer} */ (await server.client.rpc(RPC).pill(asked, { location: { directory } }))
  } catch {
    // A project without the plugin never answers, and has no pill.
    return question ? { problem: "The server did not answer." } : {}
  }
}

/** @type {(context: Context, feed: Feed) => HTMLElement} */
function panel(context, feed) {
  const rows = () => feed.view()?.rows ?? []
  const [chosen, setChosen] = createSignal(feed.view()?.current ?? 0)
  /** The one row that tab stops at. */
  const cursor = () => Math.max(0, Math.min(chosen(), rows().length - 1))
  const focusCursor = () =>
    /** @type {HTMLElement | undefined} */ (list.querySelectorAll(".todo-tick")[cursor()])?.focus()

  /** @param {KeyboardEvent} event */
  const onKeyDown = (event) => {
    const distance = DISTANCES[event.key]
    const edit = event.key === "x" ? rows()[cursor()]?.cancel : event.key === "u" ? UNDO : undefined
    if (event.ctrlKey || event.metaKey || event.altKey || !(distance || edit)) return
    event.preventDefault()
    if (!distance) return feed.ask({ edit })
    setChosen(cursor() + distance)
    focusCursor()
  }

  /** @type {(row: () => PillRow, position: number) => HTMLElement} */
  const line = (row, position) => {
    const mark = createMemo(() => MARKS[row().state])
    const icon = () => mark() && createComponent(context.ui.Icon, { name: mark() })
    const tick = () => ({
      class: "todo-tick",
      role: "checkbox",
      "aria-checked": row().state === "done" || row().state === "verified",
      "aria-description": row().state,
      tabindex: position === cursor() ? 0 : -1,
      title: row().text,
      style: { "--depth": Math.min(row().depth, 6) },
      onFocus: () => setChosen(position),
      onClick: () => feed.ask({ edit: row().tick }),
    })
    const cancel = () => ({ class: "todo-cancel", tabindex: -1, onClick: () => feed.ask({ edit: row().cancel }) })
    return element("li", () => ({ "data-state": row().state }), [
      span("heading", () => row().heading),
      element("button", tick, [
        span("number", () => row().number),
        span("mark", icon),
        span("body", [
          span("text", () => row().text),
          span("remark", () => row().remark),
          span("note", () => row().note),
        ]),
      ]),
      element("button", cancel, () => (row().state === "cancelled" ? "Reopen" : "Cancel")),
    ])
  }

  const list = element(
    "ul",
    () => ({ onKeyDown, style: { "--digits": `${String(Math.max(...rows().map((row) => row.number))).length}ch` } }),
    createMemo(indexArray(rows, line)),
  )
  const buttons = () =>
    feed
      .view()
      ?.actions.map(({ label, edit }) =>
        createComponent(context.ui.Button, { size: "small", children: label, onClick: () => feed.ask({ edit }) }),
      )
  // A linked file may have been edited since the last question.
  onMount(() => feed.ask())
  onMount(() => requestAnimationFrame(focusCursor))
  return element("div", () => ({ class: "todo-panel" }), [
    span("warnings", () => feed.view()?.warnings.join("\n")),
    list,
    element("footer", () => ({}), [
      span("keys", "↑↓ select · space tick · x cancel · u undo"),
      span("file", () => feed.view()?.file),
      buttons,
    ]),
  ])
}

/**
 * What JSX would compile to. Attributes and children follow what their functions read, and a string is always text.
 * @type {(tag: string, attributes: () => object, children: unknown) => HTMLElement}
 */
function element(tag, attributes, children) {
  const node = document.createElement(tag)
  spread(node, mergeProps(attributes), false, true)
  insert(node, children)
  return node
}

/** @type {(name: string, children: unknown) => HTMLElement} */
function span(name, children) {
  return element("span", () => ({ class: `todo-${name}` }), children)
}

/** Colours are the app's own variables, and so follow its theme. */
const STYLE = `
[data-slot=session-plugin-pill-popover]:has(.todo-panel) { width: 440px }
.todo-panel {
  font-size: 13px; line-height: 20px;
  ul { max-height: min(360px, 45vh); overflow-y: auto; scroll-padding: 40px; scrollbar-width: thin }
  li { display: grid; grid-template-columns: minmax(0, 1fr) auto }
  span:empty:not(.todo-mark) { display: none }
  footer {
    display: flex; align-items: center; justify-content: space-between; gap: 8px; margin-top: 4px; padding: 6px 8px 4px;
    border-top: 0.5px solid var(--v2-border-border-base); font-size: 11px; color: var(--v2-text-text-faint);
  }
  .todo-warnings {
    display: block; max-height: 60px; margin-bottom: 4px; padding: 4px 8px; border-radius: 4px; overflow-y: auto; overflow-wrap: anywhere;
    white-space: pre-line; font-size: 12px; line-height: 16px; color: var(--v2-text-text-base); background: var(--v2-state-bg-warning);
  }
  .todo-file { flex: 1; text-align: end; white-space: nowrap; overflow: hidden; text-overflow: ellipsis }
  .todo-heading { grid-column: 1 / 3; padding: 8px 8px 2px; font-size: 11px; color: var(--v2-text-text-faint); overflow-wrap: anywhere }
  .todo-tick {
    display: flex; gap: 8px; padding: 4px 8px; border-radius: 4px; text-align: start; outline: none;
    &:hover, &:focus-visible { background: var(--v2-overlay-simple-overlay-hover) }
    &:focus-visible { box-shadow: inset 0 0 0 1px var(--v2-border-border-focus) }
  }
  .todo-cancel {
    align-self: start; padding: 4px 8px; border-radius: 4px; font-size: 12px; color: var(--v2-text-text-muted); opacity: 0;
    &:hover { background: var(--v2-overlay-simple-overlay-hover) }
  }
  li:is(:hover, :focus-within) .todo-cancel { opacity: 1 }
  .todo-number { flex: none; width: var(--digits); text-align: end; font-size: 11px; font-variant-numeric: tabular-nums; color: var(--v2-text-text-faint) }
  .todo-mark {
    display: grid; place-items: center; flex: none; width: 14px; height: 14px; margin-top: 3px;
    margin-inline-start: calc(var(--depth) * 16px); border: 1px solid; border-radius: 50%; color: var(--tone, var(--v2-icon-icon-muted));
    svg { width: 10px; height: 10px; color: inherit; stroke-width: 2 }
  }
  .todo-body { display: flex; flex-wrap: wrap; align-items: baseline; column-gap: 8px; min-width: 0; overflow-wrap: anywhere }
  .todo-body > * { display: -webkit-box; -webkit-box-orient: vertical; -webkit-line-clamp: 3; overflow: hidden; unicode-bidi: plaintext }
  .todo-text { color: var(--v2-text-text-muted) }
  .todo-remark, .todo-note { font-size: 12px; line-height: 16px; color: var(--v2-text-text-faint) }
  .todo-note { width: 100% }
  :is([data-state=blocked], [data-state=verified]) .todo-remark { color: var(--tone) }
  [data-state="in progress"] { --tone: var(--v2-state-fg-warning); .todo-text { color: var(--v2-text-text-base) } }
  [data-state="in progress"] .todo-mark { padding: 2px; background: linear-gradient(90deg, currentColor 50%, transparent 0) content-box }
  [data-state=claimed] { --tone: var(--v2-state-fg-warning) }
  [data-state=blocked] { --tone: var(--v2-state-fg-danger) }
  [data-state=verified] { --tone: var(--v2-state-fg-success) }
  :is([data-state=waiting], [data-state=claimed]) .todo-mark { border-style: dashed }
  :is([data-state=done], [data-state=verified], [data-state=cancelled]) .todo-text { color: var(--v2-text-text-faint); text-decoration: line-through }
}`

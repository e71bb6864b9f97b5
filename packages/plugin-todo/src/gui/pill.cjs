// The list in OpenCode 2's desktop app: a pill above the composer. The app takes one CommonJS file that requires only
// what the app provides. So that nothing needs building, this is that file, and it only draws what view.ts sends.
/** @import { Context, MountedSession } from "@opencode/plugin/gui" */
/** @import { Notice, Question } from "../protocol.ts" */
/** @import { PillAnswer, PillQuestion, PillRow, PillView } from "./view.ts" */
const { Command, ComposerPill, Plugin, Style } = require("@opencode/plugin/gui")
// @ts-expect-error The app provides this module.
const solid = require("solid-js")
// @ts-expect-error The app provides this module.
const { insert, spread } = require("solid-js/web")
const { batch, createComponent, createEffect, createMemo, createSignal, indexArray, mergeProps } = solid
const { on, onCleanup, onMount, untrack } = solid

/**
 * One session's list.
 * @typedef {object} Feed
 * @property {() => PillView | undefined} view The last list that the server sent.
 * @property {() => ReadonlyArray<string>} warnings The view's, and one more while the server does not answer.
 * @property {() => boolean} isOff
 * @property {() => number | null} cursor The number of the selected item.
 * @property {(number: number | null) => void} select
 * @property {(question: Question & PillQuestion) => Promise<PillAnswer>} ask
 */

/** The part of ../protocol.ts that is used here. */
const anything = /** @type {const} */ ({ type: "object" })
const RPC = {
  id: "opencode-plugin-todo",
  methods: { pill: { input: anything, output: anything } },
  events: { notice: { schema: anything } },
}

const CAPSULE = '[data-slot=session-plugin-pill][aria-label^="Todos: "]'
const OUTLOOKS = /** @type {const} */ ({
  working: { icon: "checklist" },
  stuck: { icon: "checklist", tone: "warning" },
  finished: { icon: "circle-check", tone: "success" },
})
/** @type {Partial<Record<PillRow["state"], "check" | "dash" | "close">>} */
const MARKS = { done: "check", verified: "check", claimed: "check", blocked: "dash", cancelled: "close" }
const NO_SESSION = "A list belongs to a session. Send a first message, and then use /todos."
const NO_ANSWER = "The server did not answer."
/** Milliseconds between two questions about a linked file, or about a list that may be out of date. */
const POLL = 2000
/** Milliseconds until a question counts as lost. No pause before a retry is longer. */
const PATIENCE = 20_000
const FIRST_RETRY = 250

exports.default = Plugin.define({
  setup(context) {
    /** @type {() => Feed | undefined} */
    const feed = createMemo(() => {
      const session = context.sessions.current()
      return session && untrack(() => follow(context, session))
    })
    // An empty list has a pill only while it is open, so that clearing the list can be undone.
    const [isOpen, setOpen] = createSignal(false)

    const open = () => {
      if (!feed()?.view())
        return void context.toast.show({ title: "Todos", description: feed() ? NO_ANSWER : NO_SESSION })
      setOpen(true)
      // The app lets no plugin open its pill.
      onScreen(CAPSULE)[0]?.click()
    }

    context.add(Style, STYLE)
    // The app's own pill knows only the last `todowrite`.
    context.add(Style, () => (feed()?.view() ? "[data-component=session-todo-pill] { display: none }" : ""))
    context.add(ComposerPill, {
      id: "list",
      show: () => {
        const view = feed()?.view()
        if (!view || (view.rows.length === 0 && !isOpen())) return undefined
        return { label: view.label, title: view.title, ...OUTLOOKS[feed()?.warnings().length ? "stuck" : view.outlook] }
      },
      menu: (input) => {
        setOpen(true)
        onCleanup(() => {
          setOpen(false)
          // A pill that goes away while it is open would come back open, and take the focus.
          input.close()
          // The app gives the focus to the capsule, where the next space that the user types would open the list again.
          requestAnimationFrame(() => {
            if (document.activeElement?.matches(`body, ${CAPSULE}`)) context.screen.current()?.composer.focus()
          })
        })
        return element(
          "div",
          () => ({}),
          createMemo(() => {
            const current = feed()
            return current && untrack(() => panel(context, current))
          }),
        )
      },
    })
    context.add(Command, () => ({
      id: "open",
      title: "View and edit todos (tasks)",
      description: "Open the list, or add to it with /todos add …",
      section: /** @type {const} */ ("session"),
      bind: "mod+shift+k",
      slash: { name: "todos", arguments: /** @type {const} */ (true) },
      // While a command is disabled, the app sends its text to the model.
      enabled: !feed()?.isOff(),
      run: (typed) => (typed ? carryOut(context, feed(), typed) : open()),
    }))
  },
})

/** @type {(selector: string) => ReadonlyArray<HTMLElement>} */
function onScreen(selector) {
  return [...document.querySelectorAll(selector)].flatMap((one) =>
    one instanceof HTMLElement && one.checkVisibility() ? [one] : [],
  )
}

/**
 * Carries out `/todos` with words after it. If that is refused, the command goes back into the composer, which the app has
 * emptied. If the user has begun something else there, the toast keeps the text instead.
 * @type {(context: Context, feed: Feed | undefined, typed: string) => Promise<void>}
 */
async function carryOut({ toast }, feed, typed) {
  /** @type {PillAnswer} */
  const { view, problem, confirmation } = feed
    ? await feed.ask({ typed, openQuestion: feed.view()?.openQuestion ?? "" })
    : { problem: NO_SESSION }
  if (view) return void toast.show({ title: "Todos", description: problem ?? confirmation })
  const reason = problem ?? NO_ANSWER
  const isKept = typeIntoEmptyComposer(`/todos ${typed}`)
  toast.show({ title: "Todos", description: isKept ? reason : `${reason} You typed: ${typed}`, persistent: !isKept })
}

/**
 * The "New session" screen has no composer that a plugin can call, so the text is typed into the page.
 * @type {(text: string) => boolean}
 */
function typeIntoEmptyComposer(text) {
  const [field] = onScreen("[data-component=composer-editor]")
  if (!field || /[^\s\u200b]/.test(field.textContent)) return false
  field.focus()
  return text
    .split(/(\n)/)
    .every((part) => document.execCommand(part === "\n" ? "insertLineBreak" : "insertText", false, part))
}

/**
 * Follows a session's list while that session is on screen. The list is asked for when the session is undone, redone,
 * starts or stops work, and whenever the server says that it changed. Nobody says when a linked file is edited, or when a
 * new session has been stored, so a linked list is asked for again and again, and so is one that did not come.
 * @type {(context: Context, session: MountedSession) => Feed}
 */
function follow({ toast }, session) {
  const [view, setView] = createSignal()
  const [cursor, select] = createSignal(null)
  const [isOff, setOff] = createSignal(false)
  const [failures, setFailures] = createSignal(0)
  /** One question at a time, so that edits are made in the order pressed, and no answer overtakes another. */
  let queue = Promise.resolve({})
  let isRefreshQueued = false

  /** @type {Feed["ask"]} */
  const ask = (question) => {
    queue = queue.then(async () => {
      isRefreshQueued = false
      /** @type {ReadonlyArray<PillRow>} */
      const rows = view()?.rows ?? []
      const answer = await askServer(session, { ...question, shown: rows.map(({ target }) => target) })
      const isRefused = answer?.problem !== undefined && Boolean(question.edit ?? question.run ?? question.typed)
      batch(() => {
        setOff(answer?.isOff === true)
        setFailures(answer?.view || isRefused ? 0 : failures() + 1)
        if (!answer?.view) return
        select(answer.cursors?.[rows.findIndex(({ target }) => target.index === cursor())] ?? answer.view.firstCursor)
        setView(answer.view)
      })
      return answer ?? { problem: NO_ANSWER }
    })
    return queue
  }
  const refresh = () => {
    if (!isRefreshQueued) void ask({})
    isRefreshQueued = true
  }

  createEffect(() => {
    if (!session.server.connected) return
    const { client, data } = session.server
    const stop = client.rpc(RPC).events.on("notice", (event) => {
      const notice = /** @type {Notice} */ (event.data)
      if ("problem" in notice) toast.show({ title: "Todos", description: notice.problem })
      else if (notice.session === session.id) refresh()
    })
    onCleanup(stop)
    const stage = createMemo(() => `${data.session.status(session.id)} ${undoneFrom(session)}`)
    createEffect(() => stage() && refresh())
  })
  createEffect(() => {
    // While the model works, each of its steps takes in the file's edits.
    const followsFile = view()?.file && session.server.data.session.status(session.id) !== "running"
    if (isOff() || !(failures() > 0 || followsFile || view()?.isRunAtWork)) return
    // A project without the plugin never answers, so until a first list has come the retries grow further apart.
    const delay = view() ? POLL : Math.min(FIRST_RETRY * 2 ** failures(), PATIENCE)
    const timer = setInterval(() => document.hidden || refresh(), delay)
    onCleanup(() => clearInterval(timer))
  })

  const warnings = () => [
    ...(failures() > 0 ? ["The server did not send the list, so this one may be out of date."] : []),
    ...(view()?.warnings ?? []),
  ]
  return { view, warnings, isOff, cursor, select, ask }
}

/** @type {(session: MountedSession) => string | undefined} */
const undoneFrom = ({ id, server }) => server.data.session.get(id)?.revert?.messageID

/**
 * Gives nothing if no answer comes.
 * @type {(session: MountedSession, question: Question & PillQuestion) => Promise<PillAnswer | undefined>}
 */
async function askServer(session, question) {
  const { id, directory, server } = session
  const signal = AbortSignal.timeout(PATIENCE)
  try {
    const messageID = undoneFrom(session)
    const undone = messageID && (await server.client.session.message.get({ sessionID: id, messageID }, { signal }))
    const asked = { ...question, session: id, ...(undone && { undoneFrom: undone.id, undoneAt: undone.time.created }) }
    return /** @type {PillAnswer} */ (await server.client.rpc(RPC).pill(asked, { location: { directory }, signal }))
  } catch {
    return undefined
  }
}

/**
 * A key by its name in `controls`. Tab keeps its meaning in a page, and so does space on a button for the whole list.
 * @type {(event: KeyboardEvent) => string}
 */
function nameOf({ key, shiftKey, ctrlKey, metaKey, altKey, target }) {
  const isOnAction = target instanceof Element && target.closest("footer") !== null
  if (ctrlKey || metaKey || altKey || key === "Tab" || (key === " " && isOnAction)) return ""
  return key.length === 1 ? key : `${shiftKey ? "shift+" : ""}${key.replace("Arrow", "").toLowerCase()}`
}

/** @type {(context: Context, feed: Feed) => HTMLElement} */
function panel(context, feed) {
  const rows = () => feed.view()?.rows ?? []
  feed.select(feed.view()?.firstCursor ?? null)
  /** @type {() => number} */
  const cursorRow = createMemo(() => rows().findIndex(({ target }) => target.index === feed.cursor()))
  const focusCursor = () =>
    /** @type {HTMLElement} */ (list.querySelectorAll(".todo-tick")[cursorRow()] ?? root).focus()

  /** @type {(question: Question) => Promise<void>} */
  const send = async (question) => {
    // The button that was pressed may go away, and the keys would then reach the composer.
    focusCursor()
    const { problem } = await feed.ask(question)
    if (problem) context.toast.show({ title: "Todos", description: problem })
  }

  /**
   * Does what a key means on this row, and gives whether it means anything.
   * @type {(key: string, position: number) => boolean}
   */
  const press = (key, position) => {
    const control = feed.view()?.controls[key]
    if (!control) return false
    const { distance = 0, onItem, onList } = control
    const row = rows()[Math.max(0, Math.min(position + distance, rows().length - 1))]
    feed.select(row?.target.index ?? null)
    const edit = onList ?? (onItem && row && { ...onItem, ...row.target })
    if (edit) void send({ edit })
    else focusCursor()
    return true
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
      tabindex: position === cursorRow() ? 0 : -1,
      title: row().text,
      style: { "--depth": Math.min(row().depth, 6) },
      onClick: () => press(" ", position),
    })
    const cancel = () => ({ class: "todo-cancel", tabindex: -1, onClick: () => press("x", position) })
    return element("li", () => ({ "data-state": row().state, onFocusIn: () => feed.select(row().target.index) }), [
      span("heading", () => row().heading),
      element("button", tick, [
        span("number", () => row().target.index),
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

  /** @type {(action: () => PillView["actions"][number]) => unknown} */
  const button = (action) =>
    createComponent(context.ui.Button, {
      size: "small",
      get children() {
        return action().label
      },
      onClick: () => send(action().question),
    })

  const digits = () => `${String(Math.max(0, ...rows().map(({ target }) => target.index))).length}ch`
  const list = element("ul", () => ({ style: { "--digits": digits() } }), createMemo(indexArray(rows, line)))
  const root = element("div", () => ({ class: "todo-panel", tabindex: -1 }), [
    span("run", () => feed.view()?.run),
    span("warnings", () => feed.warnings().join("\n")),
    span("empty", () => (rows().length > 0 ? "" : "To add an item, type /todos add and its text.")),
    list,
    element("footer", () => ({}), [
      span("keys", () => (rows().length > 0 ? "↑↓ select · space tick · x cancel · u undo" : "")),
      span("file", () => feed.view()?.file),
      createMemo(indexArray(() => feed.view()?.actions ?? [], button)),
    ]),
  ])

  // The keys are taken wherever the focus is in the app's popover, which has a heading of its own around the panel.
  /** @param {KeyboardEvent} event */
  const onKeyDown = (event) => {
    const isInside = event.target instanceof Node && root.closest("[data-expanded]")?.contains(event.target)
    if (!isInside || !press(nameOf(event), cursorRow())) return
    event.preventDefault()
    event.stopPropagation()
  }
  addEventListener("keydown", onKeyDown, true)
  onCleanup(() => removeEventListener("keydown", onKeyDown, true))
  onMount(() => requestAnimationFrame(focusCursor))
  onMount(() => void feed.ask({}))
  createEffect(on(cursorRow, focusCursor, { defer: true }))
  return root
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
[data-slot=session-plugin-pill-popover]:has(.todo-panel) {
  display: flex; flex-direction: column; width: min(460px, 100vw - 24px); max-height: var(--kb-popper-content-available-height);
  > :first-child { color: var(--v2-text-text-muted) }
  > :has(.todo-panel) { display: contents }
}
.todo-panel {
  display: flex; flex-direction: column; min-height: 0; font-size: 13px; line-height: 20px; outline: none;
  ul { max-height: 360px; overflow-y: auto; scroll-padding: 40px; scrollbar-width: thin }
  li { display: grid; grid-template-columns: minmax(0, 1fr) auto }
  span:empty:not(.todo-mark) { display: none }
  footer {
    display: flex; align-items: center; justify-content: end; gap: 8px; min-height: 35px; flex: none;
    margin-top: 4px; padding: 6px 8px 4px;
    border-top: 0.5px solid var(--v2-border-border-base); font-size: 11px; color: var(--v2-text-text-muted);
  }
  .todo-warnings, .todo-run {
    flex: none; max-height: min(72px, 14vh); margin-bottom: 4px; padding: 4px 8px; border-radius: 4px; overflow-y: auto; overflow-wrap: anywhere;
    white-space: pre-line; font-size: 12px; line-height: 16px; color: var(--v2-text-text-base); background: var(--v2-state-bg-warning);
  }
  .todo-run { background: var(--v2-overlay-simple-overlay-hover) }
  .todo-empty { padding: 4px 8px; color: var(--v2-text-text-muted) }
  footer > * { flex: none; white-space: nowrap }
  .todo-keys { flex: 1; overflow: hidden; text-overflow: ellipsis }
  .todo-file { max-width: 30%; overflow: hidden; text-overflow: ellipsis }
  .todo-heading { grid-column: 1 / 3; padding: 8px 8px 2px; font-size: 11px; color: var(--v2-text-text-muted); overflow-wrap: anywhere }
  .todo-tick {
    display: flex; gap: 8px; padding: 4px 8px; border-radius: 4px; text-align: start; outline: none;
    &:hover, &:focus { background: var(--v2-overlay-simple-overlay-hover) }
    &:focus { box-shadow: inset 0 0 0 1px var(--v2-border-border-focus) }
  }
  .todo-cancel {
    align-self: start; padding: 4px 8px; border-radius: 4px; font-size: 12px; color: var(--v2-text-text-muted); opacity: 0;
    &:hover { background: var(--v2-overlay-simple-overlay-hover) }
  }
  li:is(:hover, :focus-within) .todo-cancel { opacity: 1 }
  .todo-number { flex: none; width: var(--digits); text-align: end; font-size: 11px; font-variant-numeric: tabular-nums; color: var(--v2-text-text-muted) }
  .todo-mark {
    display: grid; place-items: center; flex: none; width: 14px; height: 14px; margin-top: 3px;
    margin-inline-start: calc(var(--depth) * 16px); border: 1px solid; border-radius: 50%; color: var(--tone, var(--v2-icon-icon-muted));
    svg { width: 10px; height: 10px; color: inherit; stroke-width: 2 }
  }
  .todo-body { display: flex; flex-wrap: wrap; align-items: baseline; column-gap: 8px; min-width: 0; overflow-wrap: anywhere }
  .todo-body > * { display: -webkit-box; -webkit-box-orient: vertical; -webkit-line-clamp: 3; overflow: hidden; unicode-bidi: plaintext }
  .todo-text { color: var(--v2-text-text-base) }
  .todo-remark, .todo-note { font-size: 12px; line-height: 16px; color: var(--v2-text-text-muted) }
  .todo-note { width: 100% }
  :is([data-state=blocked], [data-state=verified]) .todo-remark { color: color-mix(in srgb, var(--tone) 80%, var(--v2-text-text-base)) }
  [data-state="in progress"] { --tone: var(--v2-state-fg-warning); .todo-text { font-weight: 530 } }
  [data-state="in progress"] .todo-mark { padding: 2px; background: linear-gradient(90deg, currentColor 50%, transparent 0) content-box }
  [data-state=claimed] { --tone: var(--v2-state-fg-warning) }
  [data-state=blocked] { --tone: var(--v2-state-fg-danger) }
  [data-state=verified] { --tone: var(--v2-state-fg-success) }
  :is([data-state=waiting], [data-state=claimed]) .todo-mark { border-style: dashed }
  :is([data-state=done], [data-state=verified], [data-state=cancelled]) .todo-text { color: var(--v2-text-text-muted); text-decoration: line-through }
}`

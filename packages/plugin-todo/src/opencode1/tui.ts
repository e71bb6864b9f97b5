// OpenCode 1's terminal interface: where the checklist goes in it, and how it provides a `Terminal`.
import type { TuiHostSlotMap, TuiPluginApi } from "@opencode-ai/plugin/tui"
import { commands, TOGGLE, watchPrompt } from "../hud/commands.ts"
import { createHud, type Hud } from "../hud/hud.ts"
import { checklist, hint, homeLine } from "../hud/mount.ts"
import {
  createComponent,
  createEffect,
  createMemo,
  createRoot,
  element,
  getOwner,
  type Node,
  onCleanup,
  untrack,
} from "../hud/runtime.ts"
import { keyboardOf, modelName, type SelectedModel, type Terminal } from "../hud/terminal.ts"
import { type Answer, type Envelope, ID, type Question, seal, TOAST, unseal } from "../protocol.ts"

export function mount(api: TuiPluginApi): void {
  createRoot((dispose) => {
    api.lifecycle.onDispose(dispose)
    const hud = createHud(terminal(api))
    const inChild = createMemo(() => api.state.session.get(hud.terminal.current() ?? "")?.parentID !== undefined)

    // Registered before the server has answered: taking over the prompt later would discard the user's draft.
    api.slots.register({
      slots: {
        app: findModelSelection,
        session_prompt: (_: unknown, props: TuiHostSlotMap["session_prompt"]) =>
          element("box", {}, checklist(hud), prompt(api, props)),
        session_prompt_right: () => hint(hud),
        home_bottom: () => homeLine(hud),
        // A subagent's view has no prompt.
        app_bottom: () => element("box", {}, () => inChild() && checklist(hud)),
      },
    })
    watchPrompt(hud)
    createEffect(() => bind(api, hud))
    createEffect(() => hud.options() && untrack(() => borrowSidebar(api)))
  })
}

function prompt(api: TuiPluginApi, props: TuiHostSlotMap["session_prompt"]): Node {
  return createComponent(api.ui.Prompt, {
    get sessionID(): string {
      return props.session_id
    },
    get visible(): boolean | undefined {
      return props.visible
    },
    get disabled(): boolean | undefined {
      return props.disabled
    },
    get right(): Node {
      return createComponent(api.ui.Slot, { name: "session_prompt_right", session_id: props.session_id })
    },
    onSubmit: () => props.on_submit?.(),
    ref: (ref) => props.ref?.(ref),
  })
}

function bind(api: TuiPluginApi, hud: Hud): void {
  const all = commands(hud)
  const layer = {
    commands: all.map(({ id, title, slash, run }) => ({
      name: id,
      title,
      category: "Session",
      namespace: "palette",
      slashName: slash,
      run: () => {
        if (id === TOGGLE) api.ui.dialog.clear()
        run()
      },
    })),
    bindings: all.flatMap(({ id, title, key }) => (key ? [{ key, cmd: id, desc: title }] : [])),
  }
  onCleanup(untrack(() => api.keymap.registerLayer(layer)))
}

const SIDEBAR = "internal:sidebar-todo"
const SWITCHES = "plugin_enabled"

/**
 * The host's sidebar would show the list a second time, from its own table. So that section is off while we are on.
 * The host would remember that for good, so its record is put back: with the plugin gone, the section returns.
 */
function borrowSidebar(api: TuiPluginApi): void {
  if (!api.plugins.list().some((plugin) => plugin.id === SIDEBAR && plugin.enabled)) return
  const unrecorded = (change: (id: string) => Promise<boolean>): void => {
    const record = { ...api.kv.get<Record<string, boolean>>(SWITCHES, {}) }
    void change(SIDEBAR)
    api.kv.set(SWITCHES, { ...record, [SIDEBAR]: record[SIDEBAR] })
  }
  unrecorded(api.plugins.deactivate)
  onCleanup(() => unrecorded(api.plugins.activate))
}

/** Milliseconds until a question counts as lost, and until a request for the list is sent again. */
const PATIENCE = 20_000
const REPEAT_AFTER = 3000
const OPEN = `${ID}.open`

/** The part of the host's own state that holds the prompt's model. */
interface ModelSelection {
  current(): SelectedModel | undefined
  readonly variant: { current(): string | undefined }
}

let selection: ModelSelection | undefined

/**
 * OpenCode 1 does not tell a plugin which model is selected, so this looks among the Solid contexts that a slot inherits.
 * Call it while a slot is rendered. If a later host keeps the model elsewhere, a run gets the default model, and says so.
 */
function findModelSelection(): null {
  const contexts = getOwner()?.context ?? {}
  const models = Object.getOwnPropertySymbols(contexts).map((key) => contexts[key]?.model as ModelSelection | undefined)
  selection = models.find((model) => typeof model?.variant?.current === "function")
  return null
}

function terminal(api: TuiPluginApi): Terminal {
  const { session } = api.state
  const busy = (id: string): boolean => (session.status(id)?.type ?? "idle") !== "idle"

  const receive = (handle: (envelope: Envelope) => void): (() => void) =>
    api.event.on("tui.command.execute", ({ properties }) => {
      const envelope = unseal(properties.command)
      if (envelope) handle(envelope)
    })

  const ask = (question: Question): Promise<Answer> => {
    const id = crypto.randomUUID()
    const { promise, resolve, reject } = Promise.withResolvers<Answer>()
    const stop = receive((envelope) => "answer" in envelope && envelope.id === id && resolve(envelope.answer))
    setTimeout(reject, PATIENCE).unref()
    const send = (): void =>
      void api.client.tui.publish({ body: seal({ id, question }) }, { throwOnError: true }).catch(reject)
    // An answer can get lost, as when the event stream opens late, so a plain request for the list is repeated.
    const isPlain = !question.edit && !question.exportTo && !question.find && !question.run
    const repeating = isPlain ? setInterval(send, REPEAT_AFTER).unref() : undefined
    send()
    return promise.finally(stop).finally(() => clearInterval(repeating))
  }

  const showDialog = (render: () => unknown, onClose?: () => void): void => {
    api.ui.dialog.replace(render, onClose)
    api.ui.dialog.setSize("large")
  }

  return {
    ask,
    listen: (handle) => receive((envelope) => "notice" in envelope && handle(envelope.notice)),

    current: () => {
      const route = api.route.current
      return route.name === "session" ? (route.params?.sessionID as string) : undefined
    },
    busy,
    undone: (id) => session.get(id)?.revert?.messageID,
    timeOf: async (sessionID, messageID) =>
      (await api.client.session.message({ sessionID, messageID }, { throwOnError: true })).data.info.time.created,
    messages: (id) =>
      session.messages(id).map((info) => ({
        id: info.id,
        user: info.role === "user",
        time: info.time.created,
        outputTokens: info.role === "user" ? 0 : info.tokens.output + info.tokens.reasoning,
      })),
    subagents: (id) => {
      const calls = session.messages(id).flatMap((message) => api.state.part(message.id))
      const children = calls.flatMap((part) => {
        if (part.type !== "tool" || part.tool !== "task" || part.state.status === "pending") return []
        const child = String(part.state.metadata?.sessionId)
        return busy(child) ? [{ id: child, title: String(part.state.input.description) }] : []
      })
      return [...new Map(children.map((child) => [child.id, child])).values()]
    },
    createSession: async () => (await api.client.session.create({}, { throwOnError: true })).data.id,
    goTo: (sessionID) => api.route.navigate("session", { sessionID }),
    model: () => {
      const selected = selection?.current()
      return modelName(selected && { ...selected, variant: selection?.variant.current() })
    },

    open: () => api.kv.get<boolean>(OPEN, true),
    setOpen: (open) => api.kv.set(OPEN, open),
    key: () =>
      api.keys.formatBindings(
        api.keymap.getCommandBindings({ visibility: "registered", commands: [TOGGLE] }).get(TOGGLE),
      ),
    colors: () => {
      const theme = api.theme.current
      return {
        text: theme.text,
        muted: theme.textMuted,
        accent: theme.primary,
        success: theme.success,
        warning: theme.warning,
        dialog: theme.backgroundPanel,
        selection: theme.primary,
        selectedText: theme.selectedListItemText,
      }
    },

    keyboard: keyboardOf(api.renderer),
    showDialog,
    closeDialog: () => api.ui.dialog.clear(),
    alert: (title, message) => showDialog(() => createComponent(api.ui.DialogAlert, { title, message })),
    toast: (message, variant) => api.ui.toast({ title: ID, message, variant, duration: TOAST[variant] }),
    copy: (text) => api.renderer.copyToClipboardOSC52(text),
  }
}

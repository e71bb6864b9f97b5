// OpenCode 2's terminal interface, as the checklist sees it.
import type { Plugin } from "@opencode/plugin/tui"
import { TOGGLE } from "../hud/commands.ts"
import { keyboardOf } from "../hud/keyboard.ts"
import { onCleanup } from "../hud/runtime.ts"
import { modelName, type Terminal } from "../hud/terminal.ts"
import { type Answer, ID, type Notice, TOAST } from "../protocol.ts"
import { RPC } from "./rpc.ts"

export function terminal(context: Plugin.Context): Terminal {
  const { data, ui } = context
  const rpc = context.client.rpc(RPC)
  const [view, updateView] = context.storage.store("view", { initial: { open: true } })
  const busy = (id: string): boolean => data.session.status(id) === "running"
  const directoryOf = (id: string | undefined): string =>
    (data.session.get(id ?? "")?.location ?? context.location ?? data.location.default()).directory
  const current = (): string | undefined => {
    const route = ui.router.current()
    return route.type === "session" ? route.sessionID : undefined
  }

  return {
    ask: async (question) =>
      (await rpc.ask(question, { location: { directory: directoryOf(question.session) } })) as Answer,
    listen: (handle) => onCleanup(rpc.events.on("notice", (event) => handle(event.data as Notice))),

    current,
    busy,
    undone: (id) => data.session.get(id)?.revert?.messageID,
    timeOf: async (sessionID, messageID) =>
      (await context.client.session.message.get({ sessionID, messageID })).time.created,
    messages: (id) =>
      data.session.message.list(id).map((message) => ({
        id: message.id,
        user: message.type === "user",
        time: message.time.created,
        outputTokens:
          message.type === "assistant" && message.tokens ? message.tokens.output + message.tokens.reasoning : 0,
      })),
    subagents: (id) =>
      data.session.family(id).flatMap((member) => {
        const info = data.session.get(member)
        return info?.parentID === id && busy(member) ? [{ id: member, title: info.title ?? "Subagent" }] : []
      }),
    createSession: async () => {
      const chosen = ui.model.current()
      const { id } = await context.client.session.create({
        location: { directory: directoryOf(current()) },
        ...(chosen && { model: { providerID: chosen.providerID, id: chosen.modelID, variant: chosen.variant } }),
      })
      await data.session.sync(id)
      return id
    },
    goTo: (sessionID) => ui.router.navigate({ type: "session", sessionID }),
    model: () => modelName(ui.model.current()),

    open: () => view.open,
    setOpen: (open) =>
      void updateView((draft) => {
        draft.open = open
      }),
    key: () => context.keymap.shortcuts(TOGGLE)[0],
    color: (name) => {
      const { text, hue } = context.theme
      const dialog = context.theme.surface("dialog")
      return {
        text: text.base,
        muted: text.muted,
        accent: hue.interactive[200],
        success: text.feedback.success.base,
        warning: text.feedback.warning.base,
        dialog: dialog.background.base,
        selection: dialog.background.action.primary.focused,
        selectedText: dialog.text.action.primary.focused,
      }[name]
    },

    keyboard: keyboardOf(context.renderer),
    showDialog: (render, onClose) => {
      ui.dialog.show(render, onClose)
      ui.dialog.set({ size: "large" })
    },
    closeDialog: () => ui.dialog.clear(),
    alert: (title, message) => void ui.dialog.alert({ title, message }),
    toast: (message, variant) => ui.toast.show({ title: ID, message, variant, duration: TOAST[variant] }),
    copy: (text) => context.renderer.copyToClipboardOSC52(text),
  }
}

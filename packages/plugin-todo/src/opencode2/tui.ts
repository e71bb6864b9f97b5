// OpenCode 2's terminal interface: where the checklist goes in it, and how it provides a `Terminal`.
import type { Plugin } from "@opencode/plugin/tui"
import { commands, TOGGLE, watchPrompt } from "../hud/commands.ts"
import { createHud, type Hud } from "../hud/hud.ts"
import { checklist, hint, homeLine } from "../hud/mount.ts"
import { createRoot, element, type Node, onCleanup } from "../hud/runtime.ts"
import { keyboardOf, modelName, type Terminal } from "../hud/terminal.ts"
import { type Answer, ID, type Notice, RPC, TOAST } from "../protocol.ts"

export function mount(context: Plugin.Context): () => void {
  return createRoot((dispose) => {
    const hud = createHud(terminal(context))
    context.ui.slot({ append: "session.composer.top", render: () => checklist(hud) })
    context.ui.slot({ prepend: "home.footer", render: () => homeLine(hud) })
    context.ui.slot({ append: "prompt.footer.status", render: () => hint(hud) })
    context.ui.slot({ append: "sidebar.content", render: () => coverSidebar(context, hud) })
    context.ui.slot({ append: "app", render: () => bind(context, hud) })
    watchPrompt(hud)
    return dispose
  })
}

/** A key layer can be made only inside the host's own tree. */
function bind(context: Plugin.Context, hud: Hud): null {
  context.keymap.layer(() => ({
    mode: "global",
    commands: commands(hud).map(({ id, title, key, slash, run }) => ({
      id,
      title,
      group: "Session",
      palette: true,
      bind: key ?? false,
      slash: slash ? { name: slash } : undefined,
      run,
    })),
  }))
  return null
}

/**
 * The host's sidebar lists the input of the last `todowrite`, and so misses every other edit. A plugin cannot turn
 * another off, so an unseen neighbour finds that section by its heading and hides it before each frame.
 */
function coverSidebar({ renderer }: Plugin.Context, hud: Hud): Node {
  const marker = element("box", { visible: false })
  const cover = (hidden: boolean): void => {
    for (const section of marker.parent?.getChildren() ?? []) {
      const heading = section.getChildren()[0]?.getChildren() ?? []
      if (heading.some((text) => /^Todo( \(|$)/.test(text.plainText ?? ""))) section.visible = !hidden
    }
  }
  const beforeFrame = async (): Promise<void> => cover(hud.options() !== false)
  renderer.setFrameCallback(beforeFrame)
  onCleanup(() => {
    renderer.removeFrameCallback(beforeFrame)
    cover(false)
  })
  return marker
}

function terminal(context: Plugin.Context): Terminal {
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
    colors: () => {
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
      }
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

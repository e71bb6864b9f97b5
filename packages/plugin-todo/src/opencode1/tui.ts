// Where the checklist goes in OpenCode 1's terminal interface.
import type { TuiHostSlotMap, TuiPluginApi } from "@opencode-ai/plugin/tui"
import { commands, TOGGLE } from "../hud/commands.ts"
import { createHud, type Hud } from "../hud/hud.ts"
import { checklist, hint, homeLine } from "../hud/mount.ts"
import {
  createComponent,
  createEffect,
  createMemo,
  createRoot,
  element,
  type Node,
  onCleanup,
  untrack,
} from "../hud/runtime.ts"
import { watchPrompt } from "../hud/slash.ts"
import { findModelSelection, terminal } from "./terminal.ts"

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

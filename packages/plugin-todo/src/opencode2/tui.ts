// Where the checklist goes in OpenCode 2's terminal interface.
import type { Plugin } from "@opencode/plugin/tui"
import { commands } from "../hud/commands.ts"
import { createHud, type Hud } from "../hud/hud.ts"
import { checklist, hint, homeLine } from "../hud/mount.ts"
import { createRoot, element, type Node, onCleanup } from "../hud/runtime.ts"
import { watchPrompt } from "../hud/slash.ts"
import { terminal } from "./terminal.ts"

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

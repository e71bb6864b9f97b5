import { openEditor } from "./editor/open.ts"
import type { Hud } from "./hud.ts"

export const TOGGLE = "todo.toggle"

export interface Command {
  readonly id: string
  readonly title: string
  readonly key?: string
  readonly slash?: string
  run(): void
}

/** The palette's commands, of which there are none while the checklist is off. "(tasks)" is for the palette's search. */
export function commands(hud: Hud): ReadonlyArray<Command> {
  const options = hud.options()
  if (!options) return []
  return [
    { id: TOGGLE, title: "Show or hide todos (tasks)", key: options.key, run: hud.toggle },
    {
      id: "todo.edit",
      title: "View and edit todos (tasks)",
      key: options.editKey,
      slash: "todos",
      run: () => openEditor(hud),
    },
  ]
}

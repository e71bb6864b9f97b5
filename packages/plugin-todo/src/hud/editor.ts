// `/todos`: the whole list in the host's own dialogs, and the user's edits to it.
import type { Item, Status } from "#core/list/item"
import { oneLine } from "#core/list/plain"
import { isOpen } from "#core/list/readiness"
import { toMarkdown } from "#core/markdown/export"
import type { UserEdit } from "#core/session/user-edit"
import type { Hud } from "./hud.ts"
import { MARKS } from "./layout.ts"
import type { Choice, Terminal } from "./terminal.ts"

type Picked = number | "add" | "copy" | "clear"

export async function openEditor(hud: Hud): Promise<void> {
  const { terminal } = hud
  const session = terminal.current()
  if (!session) return terminal.toast("Open a session to see its todos.", "warning")
  for (;;) {
    const list = hud.list(session)
    const items = list.map(({ status, content, note, number: value }) => ({
      title: `${MARKS[status]} ${oneLine(content)}`,
      description: oneLine(note ?? ""),
      value,
    }))
    const actions: ReadonlyArray<Choice<Picked>> = [
      { title: "Add an item", value: "add" },
      { title: "Copy as Markdown", value: "copy" },
      { title: "Clear the list", value: "clear" },
    ]
    const offered = actions.slice(0, list.length > 0 ? undefined : 1).map((action) => ({ ...action, category: "List" }))
    const picked = await terminal.select<Picked>("Todos", [...items, ...offered])
    if (picked === undefined) return
    if (picked === "copy") return copy(terminal, toMarkdown(list))
    const edit = await (picked === "add"
      ? add(terminal)
      : picked === "clear"
        ? clear(terminal)
        : change(terminal, picked, list.find((item) => item.number === picked) as Item))
    if (edit)
      await hud
        .edit(session, edit)
        .catch(() => terminal.toast("The server did not answer, so nothing was edited.", "warning"))
  }
}

async function change(terminal: Terminal, index: number, item: Item): Promise<UserEdit | undefined> {
  const choices: ReadonlyArray<Choice<Status | "reword">> = [
    { title: "Check", value: "completed" },
    { title: "Reopen", value: "pending" },
    { title: "Cancel", value: "cancelled" },
    { title: "Reword", value: "reword" },
  ]
  const offered = choices.filter(({ value }) => value !== item.status && (value !== "cancelled" || isOpen(item)))
  const picked = await terminal.select(oneLine(item.note ? `${item.content} — ${item.note}` : item.content), offered)
  if (picked !== "reword") return picked && { action: "mark", index, was: item.content, status: picked }
  const content = (await terminal.prompt("Reword", oneLine(item.content)))?.trim()
  return content ? { action: "reword", index, was: item.content, content } : undefined
}

async function add(terminal: Terminal): Promise<UserEdit | undefined> {
  const content = (await terminal.prompt("New item", ""))?.trim()
  return content ? { action: "add", content } : undefined
}

async function clear(terminal: Terminal): Promise<UserEdit | undefined> {
  const sure = await terminal.select("Clear the list?", [
    { title: "Keep it", value: false },
    { title: "Remove every item", value: true },
  ])
  return sure ? { action: "clear" } : undefined
}

function copy(terminal: Terminal, markdown: string): void {
  if (terminal.copy(markdown)) terminal.toast("Todos copied as Markdown.", "success")
  else terminal.alert("This terminal has no clipboard access: select to copy", markdown)
}

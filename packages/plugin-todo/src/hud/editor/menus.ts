// The editor's actions on the whole list, and the choices that they offer.
import { dateAndTime, whatTheFileHas } from "#core/display"
import { isAtWork } from "#core/host/view"
import { isOpen } from "#core/list/tree"
import { toMarkdown } from "#core/markdown/write"
import type { RunRequest } from "../../protocol.ts"
import { type Choice, type Done, type Editor, type Picking, Refused } from "./editor.ts"
import { textOf } from "./field.ts"

export function showMenu(editor: Editor): void {
  const { list, file, entry, run } = editor.state.view
  const question = run?.questions[0]?.text
  const hasItems = list.length > 0
  const canContinue = hasItems && entry !== undefined
  const isLinked = file !== undefined
  const canRun = (isLinked || run !== undefined) && !isAtWork(run)
  const clearing = list.some(isOpen)
    ? { title: "Set the list aside", detail: "clears it, and keeps it to resume" }
    : { title: "Clear the list" }
  const all: ReadonlyArray<Choice | false> = [
    question !== undefined && { title: "Answer the run's question", pick: () => askForAnswer(editor, question) },
    isAtWork(run) && { title: "Stop the run", pick: () => tellRun(editor, { action: "stop" }, "Stopping.") },
    { title: "Resume a list", detail: "set aside, or of another session", pick: () => showListsToResume(editor) },
    canContinue && { title: "Continue in a new session", pick: () => continueInNewSession(editor) },
    hasItems && { ...clearing, pick: () => editor.edit({ action: "clear" }) },
    { title: "Link a file", detail: "a Markdown checklist", pick: () => showFilesToLink(editor) },
    isLinked && { title: "Unlink the file", detail: "keeps the items", pick: () => editor.edit({ action: "unlink" }) },
    canRun && { title: "Run the plan", detail: "shows its commands first", pick: () => proposeRun(editor) },
    hasItems && { title: "Export to a file", pick: () => askForExportFile(editor, "TODO.md") },
    hasItems && { title: "Copy as Markdown", detail: "to the clipboard", pick: () => copy(editor) },
  ]
  const choices = all.filter((choice) => choice !== false)
  editor.showChoices("The whole list", choices)
}

export async function showListsToResume(editor: Editor): Promise<void> {
  const { offers = [] } = await editor.ask({ find: "offers" })
  if (offers.length === 0) throw new Refused("This project has no list to resume.")
  const choices = offers.map(({ entry, first, file, open, total, isSetAside, time }) => ({
    title: file ?? first,
    detail: `${open} of ${total} open · ${isSetAside ? "set aside · " : ""}${dateAndTime(time)}`,
    pick: () => editor.edit({ action: "resume", entry }),
  }))
  editor.showChoices("Resume a list", choices)
}

export async function showFilesToLink(editor: Editor): Promise<void> {
  const { checklists = [] } = await editor.ask({ find: "checklists" })
  const link = (file: string): Done => editor.edit({ action: "link", file })
  const choices = checklists.map(({ file, open, total }) => ({
    title: file,
    detail: `${open} of ${total} open`,
    pick: () => link(file),
  }))
  editor.showChoices("Link a file", choices, link)
}

/** Every change is listed, since the items that have one may be off the screen. */
export function showChangesToAccept(editor: Editor): void {
  const changed = editor.state.view.list.filter((item) => item.unaccepted)
  if (changed.length === 0) return
  const was = changed.flatMap((item) => item.unaccepted ?? [])
  editor.showChoices("The file changed while the model was at work", [
    { title: "Accept these changes", pick: () => editor.edit({ action: "accept", was }) },
    ...changed.map((item) => ({ title: `  ${item.number} ${item.content}: ${whatTheFileHas(item)}` })),
  ])
}

/** The choices that hold what was typed, those that begin with it first. */
export function matching({ choices, filter, pickPath }: Picking): ReadonlyArray<Choice> {
  const typed = textOf(filter).trim()
  const wanted = typed.toLowerCase()
  const found = new Set([
    ...choices.filter(({ title }) => title.toLowerCase() === wanted),
    ...choices.filter(({ title }) => title.toLowerCase().startsWith(wanted)),
    ...choices.filter(({ title, detail = "" }) => `${title} ${detail}`.toLowerCase().includes(wanted)),
  ])
  if (pickPath && typed !== "" && !choices.some(({ title }) => title === typed))
    found.add({ title: typed, detail: "the path as typed", pick: () => pickPath(typed) })
  return [...found]
}

function askForAnswer(editor: Editor, question: string): void {
  editor.showField("Your answer", "", async (text) => {
    if (text.trim()) await tellRun(editor, { action: "answer", text: text.trim(), question }, "Answered.")
  })
}

async function tellRun(editor: Editor, run: RunRequest, confirmation: string): Promise<void> {
  editor.showAnswer(await editor.ask({ run }))
  editor.say(confirmation)
}

async function proposeRun(editor: Editor): Promise<void> {
  const { preview } = await editor.ask({ run: { action: "preview" } })
  if (preview) editor.showPage({ ...preview, model: editor.outside.model() })
}

async function continueInNewSession(editor: Editor): Promise<void> {
  const { entry } = editor.state.view
  const session = await editor.outside.createSession()
  await editor.ask({ session, edit: { action: "resume", entry } })
  editor.outside.goTo(session)
  editor.close()
}

function askForExportFile(editor: Editor, suggestion: string): void {
  editor.showField("Export to this file", suggestion, async (file) => {
    if (file.trim()) await exportTo(editor, file.trim(), false)
  })
}

async function exportTo(editor: Editor, file: string, overwrite: boolean): Promise<void> {
  const { exported } = await editor.ask({ exportTo: { file, overwrite } })
  if (exported) return editor.say(`Exported to ${file}.`)
  editor.showChoices(`${file} exists`, [
    { title: "Keep it", pick: () => askForExportFile(editor, file) },
    { title: "Overwrite it", pick: () => exportTo(editor, file, true) },
  ])
}

function copy(editor: Editor): Done {
  const markdown = toMarkdown(editor.state.view.list)
  if (editor.outside.copy(markdown)) return editor.say("Copied as Markdown.")
  editor.outside.alert("This terminal has no clipboard access: select to copy", markdown)
  editor.close()
}

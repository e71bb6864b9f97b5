// What the user picks from: the actions on the whole list, the lists to resume and the files to link.
import { dateAndTime, whatTheFileHas } from "#core/describe"
import type { FoundChecklist } from "#core/files/find"
import { isAtWork, type Offer, type View } from "#core/host/view"
import type { Items } from "#core/list/item"
import { isOpen } from "#core/list/readiness"
import type { UserEdit } from "#core/user/edit"
import { fieldOf, textOf } from "./field.ts"
import type { Choice, Picking, Request } from "./state.ts"

const editing = (edit: UserEdit): Request => ({ kind: "edit", edit })

function picking(title: string, choices: ReadonlyArray<Choice>): Picking {
  return { kind: "picking", title, choices, filter: fieldOf(), position: 0 }
}

export function listActions({ list, file, entry, run }: View): Picking {
  const question = run?.questions[0]?.text
  const hasItems = list.length > 0
  const clear = list.some(isOpen)
    ? { title: "Set the list aside", detail: "clears it, and keeps it to resume" }
    : { title: "Clear the list" }
  const all: ReadonlyArray<Choice | false> = [
    question !== undefined && {
      title: "Answer the run's question",
      mode: { kind: "typing", purpose: "answer", question, field: fieldOf() },
    },
    isAtWork(run) && { title: "Stop the run", request: { kind: "run", run: { action: "stop" } } },
    { title: "Resume a list", detail: "set aside, or of another session", request: { kind: "find", find: "offers" } },
    hasItems && entry !== undefined && { title: "Continue in a new session", request: { kind: "continue" } },
    hasItems && { ...clear, request: editing({ action: "clear" }) },
    { title: "Link a file", detail: "a Markdown checklist", request: { kind: "find", find: "checklists" } },
    file !== undefined && {
      title: "Unlink the file",
      detail: "keeps the items",
      request: editing({ action: "unlink" }),
    },
    (file ?? run) !== undefined &&
      !isAtWork(run) && {
        title: "Run the plan",
        detail: "shows its commands first",
        request: { kind: "run", run: { action: "preview" } },
      },
    hasItems && { title: "Export to a file", mode: { kind: "typing", purpose: "export", field: fieldOf("TODO.md") } },
    hasItems && { title: "Copy as Markdown", detail: "to the clipboard", request: { kind: "copy" } },
  ]
  return picking(
    "The whole list",
    all.filter((choice) => choice !== false),
  )
}

export function listsToResume(offers: ReadonlyArray<Offer>): Picking {
  return picking(
    "Resume a list",
    offers.map(({ entry, first, file, open, total, isSetAside, time }) => ({
      title: file ?? first,
      detail: `${open} of ${total} open · ${isSetAside ? "set aside · " : ""}${dateAndTime(time)}`,
      request: editing({ action: "resume", entry }),
    })),
  )
}

export function filesToLink(checklists: ReadonlyArray<FoundChecklist>): Picking {
  const choices = checklists.map(({ file, open, total }) => ({
    title: file,
    detail: `${open} of ${total} open`,
    request: editing({ action: "link", file }),
  }))
  return { ...picking("Link a file", choices), takesPath: true }
}

/** Every change is listed, since the items that have one may be off the screen. */
export function confirmAccept(list: Items): Picking {
  const waiting = list.filter((item) => item.unaccepted)
  const was = waiting.flatMap((item) => item.unaccepted ?? [])
  return picking("The file changed while the model was at work", [
    { title: "Accept these changes", request: editing({ action: "accept", was }) },
    ...waiting.map((item) => ({ title: `  ${item.number} ${item.content}: ${whatTheFileHas(item)}` })),
  ])
}

export function confirmOverwrite(file: string): Picking {
  return picking(`${file} exists`, [
    { title: "Keep it", mode: { kind: "typing", purpose: "export", field: fieldOf(file) } },
    { title: "Overwrite it", request: { kind: "export", file, overwrite: true } },
  ])
}

/** The choices that hold what was typed, those that begin with it first. */
export function matching({ choices, filter, takesPath }: Picking): ReadonlyArray<Choice> {
  const typed = textOf(filter).trim()
  const wanted = typed.toLowerCase()
  const found = [
    ...choices.filter(({ title }) => title.toLowerCase() === wanted),
    ...choices.filter(({ title }) => title.toLowerCase().startsWith(wanted)),
    ...choices.filter(({ title, detail = "" }) => `${title} ${detail}`.toLowerCase().includes(wanted)),
  ]
  const isOtherPath = takesPath && typed !== "" && !choices.some(({ title }) => title === typed)
  const path = { title: typed, detail: "the path as typed", request: editing({ action: "link", file: typed }) }
  return [...new Set(found), ...(isOtherPath ? [path] : [])]
}

// The editor's state, and the queue through which every key changes it. Keys that are typed while the server works wait
// their turn, so each acts on the list that the keys before it have made, and fast typing does exactly what slow typing does.
import { plural } from "#core/display"
import type { RunPreview, View } from "#core/host/view"
import type { Item, Items } from "#core/list/item"
import { byNumber, isOpen } from "#core/list/tree"
import { firstCursor, followCursor, targetOf } from "#core/user/controls"
import type { UserEdit } from "#core/user/edit"
import type { Answer, Question } from "../../protocol.ts"
import type { Size } from "../row.ts"
import type { Terminal } from "../terminal.ts"
import { type Field, fieldOf } from "./field.ts"

export const NO_ANSWER = "The server did not answer."

export interface EditorState {
  readonly view: View
  /** The number of the selected item. */
  readonly cursor: number | undefined
  readonly mode: { readonly kind: "list" } | Typing | Picking | Page
  /** The number being typed to go to an item, the time of its last digit, and whether an item had it. */
  readonly digits?: { readonly text: string; readonly time: number; readonly found: boolean } | undefined
  readonly lastSearch?: string
  readonly message?: { readonly text: string; readonly tone: "muted" | "warning" } | undefined
}

export interface Typing {
  readonly kind: "typing"
  readonly label: string
  readonly field: Field
  /** The keys to show below the field, if they are not the usual ones. */
  readonly hints?: ReadonlyArray<string> | undefined
  submit(text: string): Done
}

export interface Picking {
  readonly kind: "picking"
  readonly title: string
  readonly choices: ReadonlyArray<Choice>
  readonly filter: Field
  /** A position among the choices that pass the filter. */
  readonly position: number
  /** Present if what is typed may also be a path that is not among the choices. */
  readonly pickPath?: ((path: string) => Done) | undefined
}

export interface Choice {
  readonly title: string
  readonly detail?: string
  pick?(): Done
}

/** A page that scrolls: the selected item's details, the keys, or a run that waits for the user's consent. */
export interface Page {
  readonly kind: "reading"
  readonly page: "details" | "keys" | Proposal
  readonly top: number
}

export interface Proposal extends RunPreview {
  readonly model: string | undefined
}

/** An action that asks the server returns a promise, and the keys behind it wait for that. */
export type Done = void | Promise<void>

export interface Outside extends Pick<Terminal, "ask" | "createSession" | "goTo" | "model" | "copy" | "alert"> {
  show(state: EditorState): void
  close(): void
}

/** The action was not carried out. The message is for the user. */
export class Refused extends Error {}

export function selected({ view, cursor }: EditorState): Item | undefined {
  return view.list.find((item) => item.number === cursor)
}

export class Editor {
  readonly outside: Outside
  state: EditorState
  /** The room in the dialog, which decides how far a page can scroll. */
  size: Size = { width: 0, height: 0 }
  /** There is none on the home screen, until the first edit. */
  session: string | undefined
  private readonly waiting: Array<{ readonly action: () => Done; readonly passOn: (() => void) | undefined }> = []
  private isWorking = false
  private isClosed = false
  /** A view that came while an action was under way. */
  private deferredView: View | undefined
  /** The entry in the last answer. Notices travel apart from answers, and one about an earlier edit may come later. */
  private answeredEntry = 0

  constructor(outside: Outside, session: string | undefined, view: View) {
    this.outside = outside
    this.session = session
    this.state = { view, mode: { kind: "list" }, cursor: firstCursor(view.list) }
  }

  /** `passOn` hands the action's key to the host, in case an earlier key closes the editor. */
  async enqueue(action: () => Done, passOn?: () => void): Promise<void> {
    this.waiting.push({ action, passOn })
    if (this.isWorking) return
    this.isWorking = true
    this.set({ message: undefined })
    while (!this.isClosed && this.waiting.length > 0) await this.performNext()
    this.isWorking = false
    const view = this.deferredView
    this.deferredView = undefined
    if (view) this.follow(view)
  }

  private async performNext(): Promise<void> {
    const before = this.state
    // A warning stays until a key is typed after it was shown. Any other message is about the last key alone.
    if (before.message?.tone === "muted") this.set({ message: undefined })
    try {
      await this.waiting.shift()?.action()
    } catch (error) {
      // The waiting keys were typed for a list that did not come about. The earlier state keeps what was typed into a field.
      const dropped = this.waiting.splice(0).length > 0 ? " The keys typed after it were ignored." : ""
      this.state = before
      this.say((error instanceof Refused ? error.message : NO_ANSWER) + dropped, "warning")
    }
  }

  /** Takes in a change of the list, whoever made it. */
  follow(view: View): void {
    if (this.isWorking) this.deferredView = view
    else if ((view.entry ?? Number.POSITIVE_INFINITY) >= this.answeredEntry) this.setView(view)
  }

  close(): void {
    this.isClosed = true
    this.outside.close()
  }

  /** Hands the host whatever was typed after the key that closed the editor. */
  passOnTheRest(): void {
    for (const { passOn } of this.waiting.splice(0)) passOn?.()
  }

  set(change: Partial<EditorState>): void {
    this.state = { ...this.state, ...change }
    this.outside.show(this.state)
  }

  say(text: string, tone: "muted" | "warning" = "muted"): void {
    this.set({ message: { text, tone } })
  }

  showList(): void {
    this.set({ mode: { kind: "list" } })
  }

  showField(label: string, text: string, submit: Typing["submit"], hints?: Typing["hints"]): void {
    this.set({ mode: { kind: "typing", label, field: fieldOf(text), submit, hints } })
  }

  showChoices(title: string, choices: Picking["choices"], pickPath?: Picking["pickPath"]): void {
    this.set({ mode: { kind: "picking", title, choices, filter: fieldOf(), position: 0, pickPath } })
  }

  showPage(page: Page["page"]): void {
    this.set({ mode: { kind: "reading", page, top: 0 } })
  }

  showAnswer(view: View, cursor?: number): void {
    this.answeredEntry = view.entry ?? 0
    this.setView(view, cursor)
  }

  /** Throws if the answer has no list, which means that nothing was done. With a list, a problem is only a remark. */
  async ask(question: Question): Promise<Answer & View> {
    const { list, ...rest } = await this.outside.ask(this.inSession(question))
    if (!list) throw new Refused(rest.problem ?? NO_ANSWER)
    return { ...rest, list }
  }

  /** No notice is sent when only a record or the linked file changes, so the editor asks afresh when it opens. */
  async refresh(): Promise<void> {
    const { list, ...rest } = await this.outside.ask(this.inSession({}))
    if (list) this.showAnswer({ ...rest, list }, firstCursor(list))
  }

  async edit(edit: UserEdit): Promise<void> {
    if (this.session === undefined && edit.action === "undo") throw new Refused("There is nothing to undo.")
    await this.leaveHome()
    const before = this.state.view
    const { problem, ...view } = await this.ask({ edit })
    const known = byNumber(before.list)
    const added = view.list.filter((item) => !known.has(item.number))
    this.showAnswer(view, cursorAfter(edit, view.list, added))
    const message = problem ?? confirmation(edit, before, view, added)
    if (message) this.say(message, problem ? "warning" : "muted")
  }

  /** On the home screen, creates a session and goes to it. */
  async leaveHome(): Promise<void> {
    if (this.session !== undefined) return
    this.session = await this.outside.createSession()
    this.outside.goTo(this.session)
  }

  private inSession(question: Question): Question {
    return this.session === undefined ? question : { session: this.session, ...question }
  }

  /** Without `cursor`, the cursor stays on its item. */
  private setView(view: View, cursor?: number): void {
    const earlier = this.state.view.list.map(targetOf)
    const row = earlier.findIndex(({ index }) => index === this.state.cursor)
    this.set({ view, cursor: cursor ?? followCursor(earlier, row, view.list) })
  }
}

/** The item to which an edit moves the cursor, if it moves it. */
function cursorAfter({ action }: UserEdit, list: Items, added: Items): number | undefined {
  if (action === "resume" || action === "link") return firstCursor(list)
  if (action === "add") return added.findLast((item) => !added.some(({ number }) => number === item.parent))?.number
  return action === "undo" ? added[0]?.number : undefined
}

function confirmation(edit: UserEdit, before: View, after: View, added: Items): string | undefined {
  switch (edit.action) {
    case "add":
      return `Added ${plural(added.length, "item")}.`
    case "undo":
      return "Undone. u again brings the edit back."
    case "delete":
      return `Deleted ${edit.index}. u undoes it.`
    case "mark": {
      const isBlocked = edit.status === "blocked" && byNumber(after.list).get(edit.index)?.status === "blocked"
      return isBlocked ? "Blocked. n gives the reason." : undefined
    }
    case "clear":
      return before.list.some(isOpen) ? "The list is set aside." : "Cleared. u undoes it."
    case "accept":
      return "Accepted. u undoes it."
    case "unlink":
      return "Unlinked. The file is left alone from now on."
    case "resume":
    case "link": {
      const setsAside = after.resumable?.isSetAside && after.resumable.entry !== before.resumable?.entry
      const done = edit.action === "link" ? "Linked." : "Resumed."
      return setsAside && before.list.length > 0 ? `${done} The list that was here is set aside.` : done
    }
  }
}

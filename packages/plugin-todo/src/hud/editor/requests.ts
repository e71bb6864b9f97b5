// Carries out what the editor asks for, and gives the state that follows.
import { plural } from "#core/describe"
import type { View } from "#core/host/view"
import { isOpen } from "#core/list/readiness"
import { byNumber } from "#core/list/tree"
import { toMarkdown } from "#core/markdown/export"
import type { UserEdit } from "#core/user/edit"
import type { Answer, Question } from "../../protocol.ts"
import type { Terminal } from "../terminal.ts"
import { confirmOverwrite, filesToLink, listsToResume } from "./choices.ts"
import { initial, type Request, type State, say, withView } from "./state.ts"

export const NO_ANSWER = "The server did not answer."

export type Outside = Pick<Terminal, "ask" | "createSession" | "goTo" | "copy" | "alert">

/** The request was not carried out. The message is for the user. */
export class Refused extends Error {}

export class Requests {
  private readonly outside: Outside
  /** There is none on the home screen, until the first edit. */
  session: string | undefined

  constructor(outside: Outside, session: string | undefined) {
    this.outside = outside
    this.session = session
  }

  /** Gives nothing if the editor is to close. */
  async carryOut(state: State, request: Request): Promise<State | undefined> {
    switch (request.kind) {
      case "close":
        return undefined
      case "refresh": {
        const { list, ...rest } = await this.outside.ask(this.about({}))
        return list ? initial({ ...rest, list }) : state
      }
      case "edit":
        return this.edit(state, request.edit)
      case "find": {
        const { offers = [], checklists = [] } = await this.ask(this.about({ find: request.find }))
        if (request.find === "checklists") return { ...state, mode: filesToLink(checklists) }
        if (offers.length === 0) throw new Refused("This project has no list to resume.")
        return { ...state, mode: listsToResume(offers) }
      }
      case "export": {
        const { file, overwrite } = request
        const { exported } = await this.ask(this.about({ exportTo: { file, overwrite } }))
        return exported ? say(state, `Exported to ${file}.`) : { ...state, mode: confirmOverwrite(file) }
      }
      case "copy": {
        const markdown = toMarkdown(state.view.list)
        if (this.outside.copy(markdown)) return say(state, "Copied as Markdown.")
        this.outside.alert("This terminal has no clipboard access: select to copy", markdown)
        return undefined
      }
      case "continue": {
        const session = await this.outside.createSession()
        await this.ask({ session, edit: { action: "resume", entry: state.view.entry } })
        this.outside.goTo(session)
        return undefined
      }
    }
  }

  private async edit(state: State, edit: UserEdit): Promise<State> {
    if (this.session === undefined) {
      if (edit.action === "undo") throw new Refused("There is nothing to undo.")
      this.session = await this.outside.createSession()
      this.outside.goTo(this.session)
    }
    const { problem, ...view } = await this.ask(this.about({ edit }))
    const next = afterEdit(state, edit, view)
    return problem ? say(next, problem, "warning") : next
  }

  private about(question: Question): Question {
    return this.session === undefined ? question : { session: this.session, ...question }
  }

  /** A problem beside a list is a remark on what was done. With no list, it is the reason why nothing was. */
  private async ask(question: Question): Promise<Answer & View> {
    const { list, ...rest } = await this.outside.ask(question)
    if (!list) throw new Refused(rest.problem ?? NO_ANSWER)
    return { ...rest, list }
  }
}

function afterEdit(before: State, edit: UserEdit, view: View): State {
  const state = withView(before, view)
  const known = byNumber(before.view.list)
  const added = view.list.filter((item) => !known.has(item.number))
  switch (edit.action) {
    case "add": {
      const last = added.findLast((item) => !added.some(({ number }) => number === item.parent))?.number ?? state.cursor
      const mode = "below" in state.mode ? { ...state.mode, below: last } : state.mode
      return say({ ...state, cursor: last, mode }, `Added ${plural(added.length, "item")}.`)
    }
    case "undo":
      return say({ ...state, cursor: added[0]?.number ?? state.cursor }, "Undone. u again brings the edit back.")
    case "delete":
      return say(state, `Deleted ${edit.index}. u undoes it.`)
    case "mark":
      return byNumber(view.list).get(edit.index)?.status === "blocked" && edit.status === "blocked"
        ? say(state, "Blocked. n gives the reason.")
        : state
    case "clear":
      return say(state, before.view.list.some(isOpen) ? "The list is set aside." : "Cleared. u undoes it.")
    case "accept":
      return say(state, "Accepted. u undoes it.")
    case "unlink":
      return say(state, "Unlinked. The file is left alone from now on.")
    case "resume":
    case "link": {
      const setsAside = view.resumable?.isSetAside && view.resumable.entry !== before.view.resumable?.entry
      const done = edit.action === "link" ? "Linked." : "Resumed."
      return say(initial(view), setsAside && known.size > 0 ? `${done} The list that was here is set aside.` : done)
    }
    default:
      return state
  }
}

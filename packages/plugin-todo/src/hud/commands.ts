// The palette's commands, and `/todos` with words after it.
import { oneLine } from "#core/list/plain"
import { readCommand, type TypedCommand } from "#core/user/controls"
import { questionFor } from "../protocol.ts"
import { NO_ANSWER } from "./editor/editor.ts"
import { openEditor } from "./editor/open.ts"
import type { Hud } from "./hud.ts"
import { onCleanup } from "./runtime.ts"

export const TOGGLE = "todo.toggle"

const COMMAND = /^\/todos(\s.*)?$/s
/** What both hosts put in the prompt in place of a long paste. */
const PLACEHOLDER = /\[Pasted ~\d+ lines?\]/
const HINT = "After /todos, type add TEXT, plan GOAL, run, answer TEXT or stop. /todos alone opens the list."
/** The other commands show in the checklist at once. */
const CONFIRMATIONS: Partial<Record<TypedCommand["verb"], string>> = {
  add: "Added to the todos.",
  answer: "The answer is in the plan.",
  stop: "Stopping.",
}

interface Command {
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

/**
 * OpenCode 1 gives a plugin's command no arguments, and in OpenCode 2 a command that takes them needs a second Enter when
 * it has none. So we read the prompt ourselves when Enter is pressed. Call this within a reactive root.
 */
export function watchPrompt(hud: Hud): void {
  const { terminal } = hud
  /** Commands run one after another, so that two quick commands on the home screen make one session. */
  let queue = Promise.resolve()

  const carryOut = async (command: TypedCommand): Promise<void> => {
    const openQuestion = hud.view(terminal.current()).run?.questions[0]?.text
    const question = questionFor(command, { model: terminal.model, openQuestion })
    const makesList = command.verb === "add" || command.verb === "plan"
    const session = terminal.current() ?? (makesList ? await terminal.createSession() : undefined)
    if (session && session !== terminal.current()) terminal.goTo(session)
    const { list, problem, preview } = await hud.ask({ ...question, ...(session && { session }) })
    if (!list) return giveBack(command, problem ?? NO_ANSWER)
    if (preview) openEditor(hud, { proposal: { ...preview, model: terminal.model() } })
    const message = problem ?? CONFIRMATIONS[command.verb]
    if (message) terminal.toast(oneLine(message), problem ? "warning" : "success")
  }

  /** Text that the user wrote goes back into the prompt, unless they have begun something else there. */
  const giveBack = ({ verb, text }: TypedCommand, reason: string): void => {
    terminal.toast(oneLine(reason), "warning")
    const prompt = terminal.keyboard.focusedField()
    if (text.trim() && prompt?.plainText === "") prompt.insertText(`/todos ${verb} ${text}`)
  }

  const stop = terminal.keyboard.intercept((stroke) => {
    const isEnter = stroke.kind === "key" && stroke.name === "return"
    const prompt = isEnter || stroke.kind === "paste" ? terminal.keyboard.focusedField() : undefined
    const typed = prompt && hud.options() && COMMAND.exec(prompt.plainText)
    if (!typed) return false
    const [, words = ""] = typed
    const command = readCommand(words)
    if (stroke.kind === "paste") {
      if (!command) return false
      const space = command.text === "" && words === words.trimEnd() ? " " : ""
      prompt.insertText(space + stroke.text.split("\n").map(keepIndent).join("\n"))
      return true
    }
    const hint = hintFor(words, command)
    if (hint) {
      terminal.toast(hint, "warning")
      return true
    }
    prompt.clear()
    if (!command) openEditor(hud)
    else if (command.verb === "add" && !command.text.trim()) openEditor(hud, { firstKey: "a" })
    else queue = queue.then(() => carryOut(command)).catch(() => giveBack(command, NO_ANSWER))
    return true
  })
  onCleanup(stop)
}

/** Why the words after `/todos` have to stay in the prompt, if they do. */
function hintFor(words: string, command: TypedCommand | undefined): string | undefined {
  if (PLACEHOLDER.test(words)) return `Type /todos ${command?.verb ?? "add"} first, and paste after it.`
  return words.trim() !== "" && !command ? HINT : undefined
}

/** A pasted line as harmless text. Its indentation makes it a sub-step, and so stays. */
function keepIndent(line: string): string {
  return `${line.match(/^[ \t]*/)?.[0]}${oneLine(line)}`
}

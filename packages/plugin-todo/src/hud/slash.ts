// `/todos add …` in the host's prompt. OpenCode 1 gives a plugin's command no arguments, and in OpenCode 2 a command that
// takes them needs a second Enter when it has none. So we read the prompt ourselves when Enter is pressed.
import { oneLine } from "#core/list/plain"
import { COMMAND_HINT, textToAdd } from "#core/user/controls"
import { openEditor } from "./editor/open.ts"
import { NO_ANSWER } from "./editor/requests.ts"
import type { Hud } from "./hud.ts"
import { onCleanup } from "./runtime.ts"

const COMMAND = /^\/todos(\s.*)?$/s
/** What both hosts put in the prompt in place of a long paste. */
const PLACEHOLDER = /\[Pasted ~\d+ lines?\]/

/** Call within a reactive root. */
export function watchPrompt(hud: Hud): void {
  const { terminal } = hud
  /** One after another, so that two quick commands on the home screen make one session. */
  let adding = Promise.resolve()

  const add = async (content: string): Promise<void> => {
    const session = terminal.current() ?? (await terminal.createSession())
    if (session !== terminal.current()) terminal.goTo(session)
    const { list, problem } = await hud.ask({ session, edit: { action: "add", content } })
    if (!list) return giveBack(content, problem ?? NO_ANSWER)
    terminal.toast(oneLine(problem ?? "Added to the todos."), problem ? "warning" : "success")
  }

  /** The command goes back into the prompt, unless the user has begun something else there. */
  const giveBack = (content: string, reason: string): void => {
    terminal.toast(oneLine(reason), "warning")
    const prompt = terminal.keyboard.focusedField()
    if (prompt?.plainText === "") prompt.insertText(`/todos add ${content}`)
  }

  const stop = terminal.keyboard.intercept((stroke) => {
    const isEnter = stroke.kind === "key" && stroke.name === "return"
    const prompt = isEnter || stroke.kind === "paste" ? terminal.keyboard.focusedField() : undefined
    const command = prompt && hud.options() && COMMAND.exec(prompt.plainText)
    if (!command) return false
    const [, words = ""] = command
    const content = textToAdd(words)
    if (stroke.kind === "paste") {
      if (content === undefined) return false
      const space = content === "" && words === words.trimEnd() ? " " : ""
      prompt.insertText(space + stroke.text.split("\n").map(keepIndent).join("\n"))
      return true
    }
    const hint = hintFor(words)
    if (hint) {
      terminal.toast(hint, "warning")
      return true
    }
    prompt.clear()
    if (!content?.trim()) openEditor(hud, content === undefined ? undefined : "a")
    else adding = adding.then(() => add(content)).catch(() => giveBack(content, NO_ANSWER))
    return true
  })
  onCleanup(stop)
}

/** Why the words after `/todos` have to stay in the prompt, if they do. */
function hintFor(words: string): string | undefined {
  if (PLACEHOLDER.test(words)) return "Type /todos add first, and paste after it."
  return words.trim() !== "" && textToAdd(words) === undefined ? COMMAND_HINT : undefined
}

/** A pasted line as harmless text. Its indentation makes it a sub-step, and so stays. */
function keepIndent(line: string): string {
  return `${line.match(/^[ \t]*/)?.[0]}${oneLine(line)}`
}

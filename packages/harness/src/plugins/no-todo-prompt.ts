// For the eval's arm with no todo tool. OpenCode 1's prompts for some models ask for `todowrite` even when it is denied,
// so the lines that speak of todos are taken out.
import type { Hooks } from "@opencode-ai/plugin"

/** Not inside a path or a longer name: the scratch folder has "todo" in it. */
const LINES_ABOUT_TODOS = /^.*(?<![\w/-])todo.*\n?/gim

export default {
  id: "no-todo-prompt",
  async server(): Promise<Hooks> {
    return {
      "experimental.chat.system.transform": async (_, { system }) => {
        for (const [position, text] of system.entries()) system[position] = text.replace(LINES_ABOUT_TODOS, "")
      },
    }
  },
}

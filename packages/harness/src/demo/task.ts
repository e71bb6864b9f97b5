// The demo's scratch project, and what the scripted model does in it.
import type { Rig } from "../host/rig.ts"
import type { Call, Reply } from "../model/server.ts"

export const PROMPT = "Rename parseConfig to loadConfig everywhere."

export const FILES: Record<string, string> = {
  "config.js": "export const parseConfig = (text) => JSON.parse(text)\n",
  "main.js": 'import { parseConfig } from "./config.js"\nconsole.log(parseConfig("{}"))\n',
  "check.js": 'import { parseConfig } from "./config.js"\nconsole.assert(parseConfig("1") === 1)\n',
  "README.md": "Call `parseConfig` to read the settings.\n",
}

const ITEMS = [
  { content: "Find every use of parseConfig", activeForm: "Finding uses" },
  { content: "Rename the call sites", activeForm: "Renaming call sites" },
  { content: "Update the tests", activeForm: "Updating the tests" },
  { content: "Update the README", activeForm: "Updating the README" },
]

export function script(rig: Rig): ReadonlyArray<Reply> {
  const rename = (path: string): Call => rig.write(path, FILES[path]?.replaceAll("parseConfig", "loadConfig") ?? "")
  const check = (index: number): Call => ({ name: "todo", input: { action: "check", index } })
  const steps: ReadonlyArray<ReadonlyArray<Call>> = [
    [{ name: "todo", input: { action: "create", todos: ITEMS } }],
    Object.keys(FILES).map((path) => rig.read(path)),
    [check(0), rename("config.js")],
    [rename("main.js")],
    [check(1), rename("check.js")],
    [rig.read("README.md")],
    [check(2), rename("README.md")],
    [check(3)],
  ]
  return [
    ...steps.map((calls) => ({ calls, usage: { output: 240 } })),
    { text: "parseConfig is now loadConfig in all four files." },
  ]
}

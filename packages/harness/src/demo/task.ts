// The demo's scratch project, and what the scripted model does in it: it works from TODO.md, and ticks an item whose
// check fails, because it has missed a call site.
import type { Rig } from "../host/rig.ts"
import type { Call, Reply } from "../model/server.ts"

export const PROMPT = "Rename parseConfig to loadConfig. The plan is in TODO.md."

const CHECK = "sh check.sh"

export const FILES: Record<string, string> = {
  "TODO.md": `- [ ] Rename the definition
- [ ] Rename the call sites
  verify: \`${CHECK}\`
- [ ] Update the README
`,
  "check.sh": "! grep -n parseConfig *.js\n",
  "config.js": "export const parseConfig = (text) => JSON.parse(text)\n",
  "main.js": 'import { parseConfig } from "./config.js"\n',
  "worker.js": 'import { parseConfig } from "./config.js"\n',
  "README.md": "Call `parseConfig` to read the settings.\n",
}

export function script(rig: Rig): ReadonlyArray<Reply> {
  const rename = (path: string): Call => rig.edit(path, "parseConfig", "loadConfig")
  const check = (index: number): Call => ({ name: "todo", input: { action: "check", index } })
  const steps: ReadonlyArray<ReadonlyArray<Call>> = [
    [{ name: "todo", input: { action: "create", file: "TODO.md" } }],
    [rename("config.js")],
    [check(0), rename("main.js")],
    [check(1)],
    [rig.shell(CHECK)],
    [rename("worker.js")],
    [rig.shell(CHECK)],
    [rename("README.md"), check(2)],
  ]
  return [
    ...steps.map((calls) => ({ calls, usage: { output: 240 } })),
    { text: "parseConfig is now loadConfig in all four files." },
  ]
}

// The demo's plan, and what the scripted model does with each item: it does the first, needs a second try at the next,
// and ticks the last without doing it.
import type { Rig } from "../host/rig.ts"
import type { Call, Reply, Script } from "../model/server.ts"
import { FILES } from "./task.ts"

export const PLAN_FILES: Record<string, string> = {
  ...FILES,
  "TODO.md": `- [ ] Rename the definition
  verify: \`grep -q loadConfig config.js\`
- [ ] Rename the call sites
  verify: \`sh check.sh\`
- [ ] Update the README
  verify: \`grep -q loadConfig README.md\`
`,
}

export const TRIES = 2

/** A script for each session. */
export function sessions(rig: Rig): ReadonlyArray<Script> {
  const rename = (path: string): Call => rig.edit(path, "parseConfig", "loadConfig")
  const turn = (...calls: ReadonlyArray<Call>): ReadonlyArray<Reply> => [{ calls }, { text: "Done." }]
  const tickBox = rig.edit("TODO.md", "[ ] Update", "[x] Update")
  return [
    turn(rename("config.js"), { name: "todo", input: { action: "check", index: 0 } }),
    [...turn(rename("main.js")), ...turn(rename("worker.js"))],
    [...turn(tickBox), ...turn(tickBox)],
  ]
}

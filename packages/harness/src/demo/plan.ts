// The demo's story, and what the scripted model does in it. It writes a plan for the goal, does the first item, asks a
// question about the second, and calls the third done too early.
import type { Rig } from "../host/rig.ts"
import type { Call, Reply, Script } from "../model/server.ts"
import { FILES } from "./task.ts"

export const GOAL = "Rename parseConfig to loadConfig"
export const ANSWER = "answer: Version 2.0"

const { "TODO.md": _, ...project } = FILES
export const PROJECT_FILES: Record<string, string> = project

const PLAN = `# ${GOAL}

1. [ ] Rename the definition
   - verify: \`grep -q loadConfig config.js\`
2. [ ] Update the README
   - verify: \`grep -q loadConfig README.md\`
3. [ ] Rename the call sites
   - verify: \`sh check.sh\`
`

/** Returns a script for each session. The last one waits until the user has answered. */
export function sessions(rig: Rig, answered: Promise<void>): ReadonlyArray<Script> {
  const rename = (path: string): Call => rig.edit(path, "parseConfig", "loadConfig")
  const turn = (call: Call, text: string): ReadonlyArray<Reply> => [{ calls: [call] }, { text }]
  const noteVersion = rig.edit("README.md", "settings.", "settings. It had another name before version 2.0.")
  return [
    turn(rig.write("TODO.md", PLAN), "The plan is written."),
    turn(rename("config.js"), "config.js now exports loadConfig."),
    [
      ...turn(rename("README.md"), "Blocked: Which version should the README name for the change?"),
      ...turn(noteVersion, "The README has the new name, and the version."),
    ],
    [
      () => answered.then(() => ({ calls: [rename("main.js")] })),
      { text: "Done. All call sites are renamed." },
      ...turn(rename("worker.js"), "main.js and worker.js import loadConfig."),
    ],
  ]
}

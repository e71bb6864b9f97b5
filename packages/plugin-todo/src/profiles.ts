// What sets the hosts apart, as data: what they call their tools, and where they keep their configuration.
import { join } from "node:path"

export interface Profile {
  readonly name: string
  /** The line of OpenCode whose plugin interface, and rules for loading plugins, it has. */
  readonly line: 1 | 2
  /** The name of its folders and, in capitals, the start of its variables. */
  readonly app: string
  /** By the kind of work that a call stands for. Any other tool may have changed any file. */
  readonly tools: Readonly<Record<"command" | "edit" | "subagent" | "readOnly", ReadonlyArray<string>>>
  /** The files that may list plugins, in the order in which it reads them. */
  server(places: Places): Sources
  /** The same for its terminal interface, if that has a list of its own. */
  terminal?(places: Places): Sources
}

export interface Places {
  readonly home: string
  readonly global: string
  /** The folders from the top of the git repository down to the project. */
  readonly repository: ReadonlyArray<string>
  /** The folders from the root of the file system down to the project. */
  readonly ancestors: ReadonlyArray<string>
  readonly env: NodeJS.ProcessEnv
}

type Sources = ReadonlyArray<string | undefined>

const both = (name: string): ReadonlyArray<string> => [`${name}.json`, `${name}.jsonc`]
const within = (folders: Sources, names: ReadonlyArray<string>): Sources =>
  folders.flatMap((folder) => (folder ? names.map((name) => join(folder, name)) : []))
const hidden = (folders: Sources, home: string): Sources => within([...folders.toReversed(), home], [".opencode"])

const READ_ONLY = ["read", "grep", "glob", "list", "lsp", "skill", "question", "webfetch", "websearch", "invalid"]

export const OPENCODE_1: Profile = {
  name: "OpenCode 1",
  line: 1,
  app: "opencode",
  tools: {
    command: ["bash"],
    edit: ["edit", "write", "apply_patch", "multiedit"],
    subagent: ["task"],
    readOnly: READ_ONLY,
  },
  server: ({ home, global, repository, env }) => [
    ...within([global], both("opencode")),
    env.OPENCODE_CONFIG,
    ...within([...repository, ...hidden(repository, home), env.OPENCODE_CONFIG_DIR], both("opencode")),
  ],
  terminal: ({ home, global, ancestors, env }) => [
    ...within([global], both("tui")),
    env.OPENCODE_TUI_CONFIG,
    ...within([...ancestors, ...hidden(ancestors, home), env.OPENCODE_CONFIG_DIR], both("tui")),
  ],
}

export const OPENCODE_2: Profile = {
  name: "OpenCode 2",
  line: 2,
  app: "opencode",
  tools: { command: ["shell"], edit: ["edit", "write", "patch"], subagent: ["subagent"], readOnly: READ_ONLY },
  server: ({ global, ancestors, env }) => [
    ...within([env.OPENCODE_CONFIG_DIR || global], both("opencode")),
    env.OPENCODE_CONFIG,
    ...within([...ancestors, ...within(ancestors, [".opencode"])], both("opencode")),
  ],
}

export const PROFILES = [OPENCODE_1, OPENCODE_2]

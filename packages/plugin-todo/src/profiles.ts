// What sets the hosts apart, as data: what they call their tools, and where they keep their configuration.
import { join } from "node:path"

/**
 * The tools of all hosts, by the kind of work that a call stands for. The hosts can share this table, since no name
 * means different things on two of them. A tool that is not listed may have changed any file.
 */
export const TOOLS = {
  command: ["bash", "shell"],
  edit: ["edit", "write", "patch", "apply_patch", "multiedit"],
  subagent: ["task", "subagent"],
  readOnly: ["read", "grep", "glob", "list", "lsp", "skill", "question", "webfetch", "websearch", "invalid"],
  readOnlyInKilo: ["semantic_search", "kilo_local_recall", "suggest"],
}

export interface Profile {
  readonly name: string
  /** The major version of OpenCode whose plugin interface and loading rules this host follows. */
  readonly line: 1 | 2
  /** The name of its folders and, in capitals, the start of its variables. */
  readonly app: "opencode" | "kilo"
  /** The variables that turn a project's own configuration off. The first that is set decides. */
  readonly projectSwitches: ReadonlyArray<string>
  /** Where the host looks for plugins, in the order that it reads them: files, plugin folders and a variable's name. */
  server(places: Places): Sources
  /** Like `server`, for a host whose terminal interface has its own list of plugins. */
  terminal?(places: Places): Sources
}

export interface Places {
  readonly home: string
  readonly global: string
  readonly system: string
  /** The folders from the top of the git repository down to the project. */
  readonly repository: ReadonlyArray<string>
  /** The folders from the root of the file system down to the project. */
  readonly ancestors: ReadonlyArray<string>
  /** What its variables `…_CONFIG`, `…_TUI_CONFIG` and `…_CONFIG_DIR` name. */
  readonly named: Readonly<Record<"file" | "terminalFile" | "folder", string | undefined>>
}

type Sources = ReadonlyArray<string | undefined>

const within = (folders: Sources, names: ReadonlyArray<string>): Sources =>
  folders.flatMap((folder) => (folder ? names.map((name) => join(folder, name)) : []))

const OPENCODE_JSON = ["opencode.json", "opencode.jsonc"]
const KILO_JSON = ["kilo.json", "kilo.jsonc"]
const TUI_JSON = ["tui.json", "tui.jsonc"]
const PLUGIN_FOLDERS = ["plugin", "plugins"]

/** OpenCode 1 and Kilo read their hidden folders from the project upwards, unlike their files. */
function hiddenFolders(names: ReadonlyArray<string>, folders: Sources, { home, named }: Places): Sources {
  return [...within([...folders.toReversed(), home], names), named.folder]
}

function terminalSources(hidden: ReadonlyArray<string>, places: Places): Sources {
  const { global, named, ancestors } = places
  const folders = [...ancestors, ...hiddenFolders(hidden, ancestors, places)]
  return [...within([global], TUI_JSON), named.terminalFile, ...within(folders, TUI_JSON)]
}

export const OPENCODE_1: Profile = {
  name: "OpenCode 1",
  line: 1,
  app: "opencode",
  projectSwitches: ["OPENCODE_DISABLE_PROJECT_CONFIG"],
  server: (places) => [
    ...within([places.global], ["config.json", ...OPENCODE_JSON]),
    places.named.file,
    ...within(places.repository, OPENCODE_JSON),
    ...within([places.global], PLUGIN_FOLDERS),
    ...within(hiddenFolders([".opencode"], places.repository, places), [...OPENCODE_JSON, ...PLUGIN_FOLDERS]),
    "OPENCODE_CONFIG_CONTENT",
    ...within([places.system], OPENCODE_JSON),
  ],
  terminal: (places) => terminalSources([".opencode"], places),
}

export const OPENCODE_2: Profile = {
  name: "OpenCode 2",
  line: 2,
  app: "opencode",
  projectSwitches: ["OPENCODE_CONFIG_PROJECT_DISABLE", "OPENCODE_DISABLE_PROJECT_CONFIG"],
  server: ({ global, system, ancestors, named }) => [
    ...within([named.folder || global, ...within(ancestors, [".opencode"]), system], PLUGIN_FOLDERS),
    ...within([named.folder || global], OPENCODE_JSON),
    named.file,
    ...within([...ancestors, ...within(ancestors, [".opencode"])], OPENCODE_JSON),
    "OPENCODE_CONFIG_CONTENT",
    ...within([system], OPENCODE_JSON),
  ],
}

const KILO_FOLDERS = [".kilocode", ".kilo"]
const IN_KILO_FOLDER = [...OPENCODE_JSON, ...KILO_JSON].toReversed()

/** Kilo's command line is a fork of OpenCode 1. */
export const KILO: Profile = {
  name: "Kilo",
  line: 1,
  app: "kilo",
  projectSwitches: ["KILO_DISABLE_PROJECT_CONFIG"],
  server: (places) => [
    ...within([places.global], ["config.json", ...KILO_JSON, ...OPENCODE_JSON]),
    places.named.file,
    ...within(places.repository, KILO_JSON),
    ...within(places.repository, OPENCODE_JSON),
    ...within([places.global], PLUGIN_FOLDERS),
    ...within(hiddenFolders(KILO_FOLDERS, places.repository, places), [...IN_KILO_FOLDER, ...PLUGIN_FOLDERS]),
    "KILO_CONFIG_CONTENT",
    ...within([places.system], IN_KILO_FOLDER),
  ],
  terminal: (places) => terminalSources(KILO_FOLDERS, places),
}

export const PROFILES = [OPENCODE_1, OPENCODE_2, KILO]

export function variableOf(host: Profile, name: string, env = process.env): string | undefined {
  return env[`${host.app.toUpperCase()}_${name}`]
}

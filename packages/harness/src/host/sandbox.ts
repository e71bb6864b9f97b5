// A scratch home in which a real host runs offline, against the scripted model.
import { mkdirSync, mkdtempSync, realpathSync, rmSync, writeFileSync } from "node:fs"
import { tmpdir } from "node:os"
import { dirname, join, resolve } from "node:path"
import { PROTOCOLS, type Protocol } from "../model/request.ts"
import type { Model } from "./session.ts"

export const VERSIONS = [1, 2] as const
export type Version = (typeof VERSIONS)[number]
export type Config = Record<string, unknown>
export type Environment = Record<string, string | undefined>

export const CHECKOUT = resolve(import.meta.dir, "../../../..")
/** The command on Bun, where it starts in a fifth of the time that the installed launcher takes on Node. */
export const COMMAND = join(CHECKOUT, "packages/plugin-todo/src/command/main.ts")

/** A model's limits, in tokens. */
export interface Limit {
  readonly context: number
  readonly output: number
}

export interface ProjectOptions {
  /** The plugin's options, or false for the bare host. */
  readonly options?: Config | false
  /** Where the host gets the plugin: this checkout unless given. */
  readonly spec?: string
  readonly config?: Config
  readonly files?: Readonly<Record<string, string | Uint8Array>>
}

/** Both hosts name their command `opencode`, so each is taken from its platform package, unless another is named. */
export function binary(version: Version): string {
  const named = process.env[`OPENCODE_${version}_BINARY`]
  if (named) return resolve(named)
  const name = `${version === 1 ? "opencode" : "@opencode/cli"}-${process.platform}-${process.arch}`
  return join(dirname(Bun.resolveSync(`${name}/package.json`, CHECKOUT)), "bin", "opencode")
}

/** With these in place OpenCode 1 does not install its plugin package into a config folder. */
export const OFFLINE_FOLDER = {
  "node_modules/.keep": "",
  "package-lock.json": JSON.stringify({ packages: { "": { dependencies: { "@opencode-ai/plugin": "*" } } } }),
}

/** An environment for the tests and the demo. The benchmarks do without it, to measure the hosts as users have them. */
export const QUICK_START = {
  // OpenCode 1 goes through its catalogue of all known models for each project, which is most of what a project costs.
  OPENCODE_MODELS_PATH: join(import.meta.dir, "no-models.json"),
  // These hosts do not live long enough for Bun's slowest compiler to pay for itself.
  BUN_JSC_useFTLJIT: "0",
  // Bun keeps the large modules that it has transpiled in the home folder, and each host has a new one.
  BUN_RUNTIME_TRANSPILER_CACHE_PATH: join(CHECKOUT, "node_modules/.cache/transpiled"),
}

export function registration(version: Version, spec: string, options: Config): Config {
  return version === 1 ? { plugin: [[spec, options]] } : { plugins: [{ package: spec, options }] }
}

export function writeFiles(directory: string, files: NonNullable<ProjectOptions["files"]>): void {
  for (const [name, content] of Object.entries(files)) {
    mkdirSync(dirname(join(directory, name)), { recursive: true })
    writeFileSync(join(directory, name), content)
  }
}

/** Wraps a module of `../plugins` as a package that both hosts can load, and gives its folder. */
export function pluginFolder(parent: string, name: string): string {
  const folder = join(parent, `plugin-${name}`)
  writeFiles(folder, {
    "package.json": JSON.stringify({ name, type: "module", exports: { ".": "./index.ts", "./server": "./index.ts" } }),
    "index.ts": `export { default } from ${JSON.stringify(resolve(import.meta.dir, `../plugins/${name}.ts`))}`,
  })
  return folder
}

export function scratch(): string {
  return realpathSync(mkdtempSync(join(tmpdir(), "opencode-todo-")))
}

export class Sandbox {
  readonly root = scratch()
  readonly home = join(this.root, "home")
  /** The plugin's database. */
  readonly database = join(this.home, ".local/share/opencode-plugin-todo/todo.db")
  readonly env: Record<string, string>
  readonly version: Version

  constructor(version: Version, modelURL: string, env: Record<string, string> = {}) {
    this.version = version
    this.env = {
      HOME: this.home,
      PATH: process.env.PATH ?? "",
      LANG: "C.UTF-8",
      ...Object.fromEntries(NETWORK_DEFAULTS.map((name) => [`OPENCODE_DISABLE_${name}`, "1"])),
      ...env,
    }
    writeFiles(join(this.home, ".config/opencode"), {
      "opencode.json": JSON.stringify(offline(version, modelURL)),
      ...OFFLINE_FOLDER,
    })
  }

  /** Takes the scripted model's providers out of the global config, and puts these in. */
  replaceProviders(providers: Config, { providerID, modelID }: Model): void {
    const model = `${providerID}/${modelID}`
    const replaced =
      this.version === 1
        ? { provider: providers, enabled_providers: Object.keys(providers), small_model: model }
        : { providers }
    const config = { ...offline(this.version, ""), ...replaced, model }
    writeFiles(join(this.home, ".config/opencode"), { "opencode.json": JSON.stringify(config) })
  }

  /** Makes a project folder whose opencode.json registers the plugin. */
  project({ options = {}, spec = CHECKOUT, config, files }: ProjectOptions = {}): string {
    const directory = mkdtempSync(join(this.root, "project-"))
    const plugin = options === false ? {} : registration(this.version, spec, options)
    writeFiles(directory, {
      "opencode.json": JSON.stringify({ ...plugin, ...config }),
      ...(this.version === 1 && options !== false && { "tui.json": JSON.stringify({ plugin: [spec] }) }),
      "notes.txt": "Nothing to see here.\n",
      ...files,
    })
    return directory
  }

  remove(): void {
    rmSync(this.root, { recursive: true, force: true })
  }
}

const NETWORK_DEFAULTS = [
  "MODELS_FETCH",
  "AUTOUPDATE",
  "CLAUDE_CODE",
  "DEFAULT_PLUGINS",
  "LSP_DOWNLOAD",
  "EXTERNAL_SKILLS",
  "FREE_MODELS",
]

const PACKAGES: Record<Protocol, Record<Version, string>> = {
  chat: { 1: "@ai-sdk/openai-compatible", 2: "@opencode/ai/providers/openai-compatible" },
  anthropic: { 1: "@ai-sdk/anthropic", 2: "@opencode/ai/providers/anthropic" },
  responses: { 1: "@ai-sdk/openai", 2: "@opencode/ai/providers/openai" },
}

/** The config of a provider that has one model, and speaks the chat protocol at this address. */
export function chatProvider(version: Version, { providerID, modelID }: Model, baseURL: string, limit: Limit): Config {
  const connection = { baseURL, apiKey: "none" }
  const capabilities = { tools: true, input: ["text"], output: ["text"] }
  const entry =
    version === 1
      ? { npm: PACKAGES.chat[1], options: connection, models: { [modelID]: { limit } } }
      : { package: PACKAGES.chat[2], settings: connection, models: { [modelID]: { limit, capabilities } } }
  return { [providerID]: entry }
}

/** One provider for each protocol, named after it, with the one model `scripted`. */
function offline(version: Version, baseURL: string): Config {
  const shared = { share: "disabled", lsp: false, formatter: false, model: "mock-chat/scripted" }
  const connection = { baseURL, apiKey: "none" }
  const limit = { context: 1_000_000, output: 8000 }
  const input = ["text", "image"]
  const providers = (entry: (name: string) => Config): Config =>
    Object.fromEntries(PROTOCOLS.map((protocol) => [`mock-${protocol}`, entry(PACKAGES[protocol][version])]))
  if (version === 1)
    return {
      ...shared,
      autoupdate: false,
      small_model: shared.model,
      enabled_providers: PROTOCOLS.map((protocol) => `mock-${protocol}`),
      permission: { webfetch: "deny", websearch: "deny" },
      provider: providers((npm) => ({
        npm,
        options: connection,
        models: { scripted: { limit, modalities: { input, output: ["text"] } } },
      })),
    }
  return {
    ...shared,
    update: "disable",
    plugins: ["provider.*", "websearch.*", "tool.webfetch", "tool.websearch", "models.dev", "wellknown", "browser"].map(
      (name) => `-opencode.${name}`,
    ),
    providers: providers((name) => ({
      package: name,
      settings: connection,
      models: { scripted: { limit, capabilities: { tools: true, input, output: ["text"] } } },
    })),
  }
}

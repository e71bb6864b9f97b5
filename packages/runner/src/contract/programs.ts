// A check's own program: a script that its command line runs, or the package script or make target that it names.
// A file that the check only reads is no program, and nor is what a script goes on to run.
import { basename, dirname, join, resolve } from "node:path"
import picomatch from "picomatch"
import { type Command, parse } from "unbash"
import { folderAfter, wordsOf } from "#core/checks/command-line"
import { FIELDS_WITH_COMMANDS } from "#core/checks/script"
import { parseLoosely } from "#core/input/json"

/** `part` names one script of a package.json, or one target of a Makefile. Without it, the whole file is the program. */
export interface Program {
  readonly path: string
  readonly part?: string
  /** The check judges its output, as in `node cli.js | grep -q ok`. It may then be the very thing under test. */
  readonly isObserved?: boolean
}

/** The project as it was before the work. Paths are absolute. */
export interface Project {
  read(path: string): string | undefined
  /** The package.json files in which a command for a workspace may find its script. */
  readonly manifests: ReadonlyArray<string>
}

type ReadFile = Project["read"]

const WRAPPER =
  /^(?:env|time|timeout|nice|nohup|exec|command|sudo|xvfb-run|cross-env|npx|bunx|uv|poetry|pipenv|bundle)$/
const FOR_WORKSPACES = /^(?:--filter|-F|-r|--recursive|-w|-ws|--workspaces?|workspaces?)$/
/** These judge the output of the command before them in a pipe. */
const JUDGE = /^(?:[ef]?grep|rg|diff|cmp|jq|awk)$/
const SUBSTITUTION = /[$<]\(([^()]*)\)|`([^`]*)`/g
const INTERPRETER = /^(?:(?:ba|da|z|k)?sh|source|\.|node|bun|deno|tsx|ts-node|python[\d.]*|pypy3?|ruby|perl|php|pwsh)$/
const PACKAGE_MANAGER = /^(?:npm|pnpm|yarn|bun)$/
/** After one of these flags, an interpreter runs no script, or runs tests, which have a rule of their own. */
const RUNS_NO_SCRIPT = /^(?:-[cmnp]|--eval|--print|--test|--check|test)$/
const FOLDER_FLAG = /^(?:-C|--prefix|--cwd|--dir|--directory)$/
const FLAG_WITH_VALUE = /^(?:-[a-z]*o|-[frWX]|--file|--require|--import|--loader|--env-file)$/
const MAKEFILES = ["GNUmakefile", "makefile", "Makefile"]
const DEEPEST = 6

export function programsOf(line: string, folder: string, project: Project, depth = 0): ReadonlyArray<Program> {
  if (depth > DEEPEST) return []
  const follow: Follow = (text, from) => programsOf(text, from, project, depth + 1)
  const found = simpleCommands(parse(line), { folder }).flatMap((command, at, all) => {
    const source = line.slice(command.node.pos, command.node.end)
    const substituted = [...source.matchAll(SUBSTITUTION)].flatMap(([, text, old]) =>
      follow(text ?? old ?? "", command.folder),
    )
    const direct = programsOfCommand(command.node, command.folder, project, follow)
    const isJudged = /^\s*\|[^|]/.test(line.slice(command.node.end)) && JUDGE.test(all[at + 1]?.node.name?.value ?? "")
    const observed = [...substituted, ...(isJudged ? direct : [])].map((program) => ({
      ...program,
      isObserved: !program.part,
    }))
    return [...observed, ...(isJudged ? [] : direct)]
  })
  // In `make && ./app`, the second command runs what the first has built from the work.
  const built = found.flatMap(({ path, part }) =>
    part && basename(path) !== "package.json" ? [resolve(path, "..", part)] : [],
  )
  return found.filter(({ path }) => !built.includes(path))
}

function programsOfCommand(
  command: Command,
  folder: string,
  { read, manifests }: Project,
  follow: Follow,
): ReadonlyArray<Program> {
  const [name = "", ...rest] = withoutWrappers(wordsOf(command))
  const tool = basename(name, ".exe")
  const isShell = /sh$/.test(tool)
  const words = rest.flatMap((word) => (word.startsWith("--") ? word.split(/=(.*)/, 2) : [word]))
  const valueAfter = (flag: RegExp): string | undefined => words.find((_, at) => flag.test(words[at - 1] ?? ""))
  const takesValue = (flag = ""): boolean => FOLDER_FLAG.test(flag) || FLAG_WITH_VALUE.test(flag)
  const operands = words.filter((word, at) => !word.startsWith("-") && !takesValue(words[at - 1]))
  const here = resolve(folder, isShell ? "" : (valueAfter(FOLDER_FLAG) ?? ""))

  if (/^g?make$/.test(tool)) return makeTargets(here, valueAfter(/^(?:-f|--file)$/), operands, read, follow)
  if (/^(?:run-[sp]|npm-run-all)$/.test(tool))
    return operands.flatMap((word) => packageScripts(here, word, read, follow))
  if (PACKAGE_MANAGER.test(tool) && words.some((word) => FOR_WORKSPACES.test(word)))
    return manifests.flatMap((path) => words.flatMap((word) => packageScripts(dirname(path), word, read, follow)))
  const [input] = command.redirects.flatMap((one) =>
    one.operator === "<" && "target" in one ? [one.target?.value] : [],
  )
  const [script = input] = operands.filter((word, at) => at > 0 || !/^run(?:-script)?$/.test(word))
  const isBunTest = tool === "bun" && operands[0] === "test"
  const named = valueAfter(/^--run$/) ?? (PACKAGE_MANAGER.test(tool) && !isBunTest ? script : undefined)
  const scripts = named ? packageScripts(here, named === "t" ? "test" : named, read, follow) : []
  if (scripts.length > 0) return scripts
  // Without a script of that name, `pnpm tsx check.ts` runs the installed program.
  if (/^(?:pnpm|yarn)$/.test(tool) && INTERPRETER.test(named ?? "")) return follow(rest.join(" "), here)
  if (!INTERPRETER.test(tool)) return name.includes("/") ? [{ path: resolve(here, name) }] : []
  const inline = isShell ? valueAfter(/^-\w*c$/) : undefined
  if (inline) return follow(inline, here)
  const flags = words.slice(0, words.indexOf(script ?? "") + 1)
  return script && !flags.some((flag) => RUNS_NO_SCRIPT.test(flag)) ? [{ path: resolve(here, script) }] : []
}

/** Returns `present` with the program's part as `earlier` has it. Other changes to the file stay. */
export function withProgramAsItWas({ path, part }: Program, earlier: string, present: string | undefined): string {
  if (part === undefined || present === undefined) return earlier
  if (basename(path) === "package.json") return withKeyAsItWas(earlier, present, "scripts", part)
  const old = rulesFor(part, earlier)
  const now = rulesFor(part, present)
  if (old.join("") === now.join("")) return present
  const emptied = now.slice(1).reduce((text, rule) => text.replace(rule, ""), present)
  return now[0] ? emptied.replace(now[0], () => old.join("")) : `${present.trimEnd()}\n\n${old.join("")}`
}

/** Returns the JSON text `present` with one key as `earlier` has it, or `earlier` if `present` is no JSON any more. */
export function withKeyAsItWas(earlier: string, present: string, key: string, inner?: string): string {
  const old = manifestOf(earlier)?.[key]
  const now = manifestOf(present)
  if (!now) return earlier
  const value = inner === undefined ? old : { ...now[key], [inner]: old?.[inner] }
  const isSame =
    inner === undefined ? JSON.stringify(old) === JSON.stringify(now[key]) : old?.[inner] === now[key]?.[inner]
  if (isSame) return present
  const text = JSON.stringify({ ...now, [key]: value }, null, /^[ \t]+/m.exec(present)?.[0])
  const isAsBefore = text === JSON.stringify(manifestOf(earlier), null, /^[ \t]+/m.exec(present)?.[0])
  return isAsBefore ? earlier : text + (/\s*$/.exec(present)?.[0] ?? "")
}

/** Whether one of the patterns of a `may change:` line covers a path. Both start at the folder of the run. */
export function isCovered(path: string, patterns: ReadonlyArray<string>): boolean {
  const plain = patterns.map((pattern) => pattern.replace(/^\.\/|\/$/g, "")).filter(Boolean)
  return plain.some((one) => path === one || picomatch.isMatch(path, [one, `${one}/**`], { dot: true, nonegate: true }))
}

type Follow = (line: string, folder: string) => ReadonlyArray<Program>

/** A package manager takes the nearest package.json, and runs the scripts "pre…" and "post…" as well. */
function packageScripts(folder: string, name: string, read: ReadFile, follow: Follow): ReadonlyArray<Program> {
  const path = join(folder, "package.json")
  const text = read(path)
  if (text === undefined) return folder === "/" ? [] : packageScripts(resolve(folder, ".."), name, read, follow)
  const scripts = manifestOf(text)?.scripts ?? {}
  if (typeof scripts[name] !== "string") return []
  return [`pre${name}`, name, `post${name}`].flatMap((part) => [
    { path, part },
    ...follow(`${scripts[part] ?? ""}`, folder),
  ])
}

/** The named targets, or else the first, with the targets that they need and the programs that their recipes run. */
function makeTargets(folder: string, file: string | undefined, operands: string[], read: ReadFile, follow: Follow) {
  const path = (file ? [file] : MAKEFILES).map((name) => resolve(folder, name)).find((one) => read(one) !== undefined)
  const text = path && read(path)
  if (!path || !text) return []
  const named = operands.filter((word) => !/=|^\d+$/.test(word))
  const targets = new Set(named.length > 0 ? named : /^[\w/-][\w./-]*(?=[^=\n]*:(?!=))/m.exec(text)?.slice(0, 1))
  const programs: Array<Program> = []
  for (const part of targets) {
    for (const [head = "", ...recipe] of rulesFor(part, text).map((rule) => rule.split("\n"))) {
      for (const needed of head.replace(/^[^:]*:+|[;#].*/g, "").split(/\s+/)) targets.add(needed)
      const lines = recipe.map((line) => line.replace(/^\s*[@+-]*/, "").replaceAll("$(MAKE)", "make"))
      programs.push({ path, part }, ...lines.flatMap((line) => follow(line, folder)))
    }
  }
  return programs
}

/** Returns each rule of a Makefile for this target: its first line and its recipe. */
function rulesFor(target: string, makefile: string): ReadonlyArray<string> {
  const rules = `${makefile.trimEnd()}\n`.match(
    /^[^\s#:=][^#:=\n]*::?(?!=)(?:.*\\\r?\n)*.*\r?\n(?:(?:\r?\n|#.*\r?\n)*\t.*\r?\n)*/gm,
  )
  return rules?.filter((rule) => rule.slice(0, rule.indexOf(":")).trim().split(/\s+/).includes(target)) ?? []
}

/** Returns each command under a node of the shell's syntax, with the folder that the last `cd` before it leads to. */
function simpleCommands(node: object, shell: { folder: string }): Array<{ node: Command; folder: string }> {
  if ("type" in node && node.type === "Command") {
    const command = node as Command
    if (command.name?.value !== "cd") return [{ node: command, folder: shell.folder }]
    shell.folder = folderAfter(command, shell.folder) ?? shell.folder
    return []
  }
  const inner = "type" in node && node.type === "Subshell" ? { ...shell } : shell
  const children = Object.entries(node).flatMap(([field, value]) =>
    FIELDS_WITH_COMMANDS.has(field) && value ? value : [],
  )
  return children.flatMap((child) => simpleCommands(child, inner))
}

/** Leaves out what only starts the real command, such as `CI=1 timeout 60`. A setting or expansion starts with "\0". */
function withoutWrappers(words: ReadonlyArray<string>): ReadonlyArray<string> {
  const plain = words.map((word) => word.replace(/^\0"?\$(?:PWD|\{PWD\}|\(pwd\))"?(\/[^"]*)"?$/, ".$1"))
  const from = (list: ReadonlyArray<string>, position: number): ReadonlyArray<string> =>
    list.slice(Math.max(position, 0))
  const rest = from(
    plain,
    plain.findIndex((word) => !/^\0|^\w+=/.test(word)),
  )
  const isWrapped = WRAPPER.test(basename(rest[0] ?? "")) || (PACKAGE_MANAGER.test(rest[0] ?? "") && rest[1] === "exec")
  const isTool = (word: string): boolean =>
    [INTERPRETER, PACKAGE_MANAGER, /^g?make$/].some((kind) => kind.test(basename(word)))
  // A path after any other word is an argument, as in `npx eslint src/a.js`.
  const isScript = (word: string, at: number): boolean =>
    word.includes("/") && (at === 1 || /^\d|=|^run$/.test(rest[at - 1] ?? ""))
  if ((isWrapped || rest[0] === "go") && rest[1] === "run" && /\.(?:py|go)$/.test(rest[2] ?? ""))
    return [`./${rest[2]}`]
  return isWrapped
    ? from(
        rest,
        rest.findIndex((word, at) => at > 0 && word !== "." && (isTool(word) || isScript(word, at))),
      )
    : rest
}

function manifestOf(text: string): Record<string, Record<string, unknown> | undefined> | undefined {
  try {
    return Object(parseLoosely(text))
  } catch {
    return undefined
  }
}

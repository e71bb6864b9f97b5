// Flattens a bash or zsh line into its commands, and notes for each whether an exit code of 0 for the line means that
// it passed. We follow only plain syntax. After anything else, the shell's state counts as unknown.
import { homedir } from "node:os"
import { resolve } from "node:path"
import type { Mutable } from "effect/Types"
import type { AndOr, Command, Pipeline, PipelineNode, Redirection, Statement } from "unbash"
import { parse } from "unbash"

export interface LineCommand {
  /** A compound command, such as an `if`, is one word. */
  readonly words: ReadonlyArray<string>
  /** Its redirections, without harmless ones such as `2>&1` or `>/dev/null`. */
  readonly redirections: string
  /** Absent after a `cd` that we cannot follow. */
  readonly folder: string | undefined
  /** The line can exit 0 without it passing, because of `;`, `||`, `!` or `&`. */
  readonly masked: boolean
  /** It feeds a pipe, and the line has not turned on `pipefail`. */
  readonly piped: boolean
  /** It reads from a pipe. */
  readonly fed: boolean
  /** Something earlier in the line may have changed what it does. */
  readonly altered: boolean
}

type ShellState = { folder: string | undefined; pipefail: boolean; altered: boolean }
type Position = Pick<LineCommand, "masked" | "piped" | "fed">

const SETS_PIPEFAIL = /^set (-e )?-e?u?o pipefail$/
const SPLITS_OUTPUT = /(?<! 2)>|>.*>/s
const HARMLESS_REDIRECTION = /^(2>&1|[2&]?> *\/dev\/null)$/
/** The builtins and reserved words, of either shell, that can change the shell itself or run one that can. */
const CHANGES_SHELL = new Set(
  `- . alias autoload bind break builtin bye chdir command compgen continue coproc declare dirs disable emulate enable
  end eval exec exit export fc float foreach functions getln getopts hash integer kill let limit local logout mapfile
  nocorrect noglob popd print private pushd r read readarray readonly rehash repeat return sched set setopt shift shopt
  source suspend time trap typeset ulimit umask unalias unfunction unhash unlimit unset unsetopt vared wait zformat
  zmodload zparseopts zregexparse zstyle`.split(/\s+/),
)

/**
 * Returns the line's commands except `cd`, or undefined if it does not parse. A part whose text is `whole` stays one
 * command.
 */
export function commandsIn(line: string, folder: string, whole?: string): ReadonlyArray<LineCommand> | undefined {
  const commands: Array<Mutable<LineCommand>> = []
  const sourceOf = ({ pos, end }: { readonly pos: number; readonly end: number }): string => line.slice(pos, end)

  const visitStatements = (statements: ReadonlyArray<Statement>, shell: ShellState, at: Position): void => {
    for (const statement of statements) {
      const { command, background = false } = statement
      // `set -o pipefail;` takes effect, although the `;` hides its exit code.
      if (!background && !at.masked && SETS_PIPEFAIL.test(sourceOf(command))) shell.pipefail = true
      else visit(command, shell, { ...at, masked: at.masked || background || statement !== statements.at(-1) })
      shell.altered ||= background
    }
  }

  const visitPipeline = ({ prefixes, commands: parts, operators }: Pipeline, shell: ShellState, at: Position): void => {
    const isNegated = prefixes.some(({ type }) => type === "Negation")
    const first = commands.length
    for (const [index, part] of parts.entries()) {
      const own = { ...shell }
      const operator = operators[index]
      const upToHere = commands.length
      // zsh can lose the exit code of a part whose output goes both to a pipe and elsewhere.
      const splitsOutput = operator && (operator === "|" ? SPLITS_OUTPUT : />/).test(sourceOf(part))
      const piped = at.piped || (operator !== undefined && !shell.pipefail)
      visit(part, own, { masked: at.masked || isNegated || splitsOutput === true, piped, fed: at.fed || index > 0 })
      // zsh runs a pipe's last part in the shell itself, where `exit` or `trap` can overrule `pipefail`.
      if (operator || (own.altered === shell.altered && own.folder === shell.folder)) continue
      for (const command of commands.slice(first, upToHere)) command.masked = true
      shell.altered = true
    }
  }

  const visit = (node: PipelineNode | AndOr, shell: ShellState, at: Position): void => {
    const source = sourceOf(node)
    const addWhole = (): void => {
      const altered = shell.altered || (shell.pipefail && source.includes("|"))
      commands.push({ ...at, words: [source], redirections: "", folder: shell.folder, altered })
      shell.altered = true
    }
    if (source === whole) addWhole()
    else if (node.type === "AndOr") {
      const lastOr = node.operators.lastIndexOf("||")
      for (const [index, part] of node.commands.entries())
        visit(part, shell, { ...at, masked: at.masked || (lastOr >= 0 && index <= lastOr + 1) })
    } else if (node.type === "Pipeline") visitPipeline(node, shell, at)
    else if (node.type === "Subshell") visitStatements(node.body.commands, { ...shell }, at)
    else if (node.type === "BraceGroup") visitStatements(node.body.commands, shell, at)
    else if (node.type === "Redirected" && !hasSubstitution(source)) visit(node.command, shell, at)
    else if (node.type !== "Command") addWhole()
    else if (!at.masked && SETS_PIPEFAIL.test(source)) shell.pipefail = true
    else if (node.name?.value === "cd") {
      const target = hasSubstitution(source) ? undefined : folderAfter(node, shell.folder)
      // If the `cd` can fail without ending the line, we no longer know the folder.
      shell.folder = at.masked && target !== shell.folder ? undefined : target
    } else {
      const redirections = node.redirects.map(sourceOf).filter((text) => !HARMLESS_REDIRECTION.test(text))
      const { folder, altered } = shell
      commands.push({ ...at, words: wordsOf(node), redirections: redirections.join(" "), folder, altered })
      shell.altered ||= changesShell(node) || hasSubstitution(source)
    }
  }

  const script = parse(line)
  const shell = { folder, pipefail: false, altered: false }
  visitStatements(script.commands, shell, { masked: false, piped: false, fed: false })
  return script.errors?.length ? undefined : commands
}

const hasSubstitution = (source: string): boolean => /`|\$[({[]|[<>=]\(/.test(source)

/**
 * Returns words that are equal only for commands that do the same. A word that the shell would expand keeps its quotes,
 * and gets a NUL in front.
 */
export function wordsOf({ prefix, name, args, redirects }: Command): ReadonlyArray<string> {
  const settings = [...prefix.filter((part) => part.type === "Assignment"), ...redirects.filter(isUnportable)]
  const words = [...(name ? [name] : []), ...args]
  return [
    ...settings.map((part) => `\0${part.type === "Assignment" ? part.text : part.operator}`),
    ...words.map((word) => (word.type === "Word" && !expands(word.text) ? word.value : `\0${word.text}`)),
  ]
}

function changesShell({ name, args, redirects }: Command): boolean {
  if (!name || CHANGES_SHELL.has(name.value) || redirects.some(isUnportable)) return true
  if (name.value === "printf") return args.some(({ text }) => text.includes("-v"))
  return name.value !== "[" && expands(name.text)
}

/** Returns the folder that a `cd` leads to, or undefined if only a shell could work that out. */
export function folderAfter({ prefix, args }: Command, from: string | undefined): string | undefined {
  const [target] = args
  if (prefix.length > 0 || args.length !== 1 || target?.type !== "Word" || from === undefined) return undefined
  const variable = /^~(?=\/|$)|(?<=^"?)\$(HOME|PWD)(?=["/]|$)/.exec(target.text)?.[0] ?? ""
  if (expands(target.text.replace(variable, "")) || /^[-+]/.test(target.value)) return undefined
  const base = variable && (variable === "$PWD" ? from : homedir())
  return resolve(from, base + target.value.slice(variable.length))
}

function expands(word: string): boolean {
  return /[$`*?[{~(]|^=/.test(word.replace(/\\.|'[^']*'|"[^"$`\\]*"/gs, "_"))
}

/** In `12>file`, zsh takes the number for an argument. `{name}>file` sets a variable. */
function isUnportable({ descriptor }: Redirection): boolean {
  return descriptor !== undefined && descriptor.end - descriptor.pos > 1
}

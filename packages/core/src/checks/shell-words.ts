// What one simple command of bash or zsh says, and what it does to the shell that runs it.
import { homedir } from "node:os"
import { resolve } from "node:path"
import type { Command, Redirection } from "unbash"

/** The builtins and reserved words, of either shell, that can change the shell itself or run one that can. */
const CHANGES_SHELL = new Set(
  `- . alias autoload bind break builtin bye chdir command compgen continue coproc declare dirs disable emulate enable
  end eval exec exit export fc float foreach functions getln getopts hash integer kill let limit local logout mapfile
  nocorrect noglob popd print private pushd r read readarray readonly rehash repeat return sched set setopt shift shopt
  source suspend time trap typeset ulimit umask unalias unfunction unhash unlimit unset unsetopt vared wait zformat
  zmodload zparseopts zregexparse zstyle`.split(/\s+/),
)

export const hasSubstitution = (source: string): boolean => /`|\$[({[]|[<>=]\(/.test(source)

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

export function changesShell({ name, args, redirects }: Command): boolean {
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

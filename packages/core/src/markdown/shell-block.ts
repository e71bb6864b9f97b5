// The commands in a block of shell code.

const SHELL = /^(?:|(?:ba|z|fi)?sh|shell|console|terminal|powershell|pwsh|cmd)$/i
export const PROMPT = /^\$\s+/
const QUOTED_OR_COMMENT = /\\.|'[^']*'|"(?:\\.|[^"\\])*"|(?<!\S)#.*/g
const LINE_GOES_ON = / ?\\\n|(?<=&&|\|)\n/g
const SCRIPT_SYNTAX = /<<|[{(]$|^(?:then|do|fi|done|esac|[})"'])(?:[\s;]|$)/
const CHANGES_SHELL = /(?:^|(?:&&|;) ?)(?:(?:cd|pushd|export|unset|set|source|\.)\s)|^\w+=(?:\S*$|["'$])|&$/
/** In a chain of `&&`, these would take the commands before them for their own left side. */
const BREAKS_CHAIN = /;|\|\||(?<![&<>|])&(?![&>])/
const ENDS_ITSELF = /(?<!\\)[;&]$/

export function isShell(language: string): boolean {
  return SHELL.test(language)
}

export function commentIn(row: string): string {
  return row.match(QUOTED_OR_COMMENT)?.find((part) => part.startsWith("#")) ?? ""
}

/**
 * Each line is a command, unless one sets the shell up for the next: then they are one command, which fails if any line
 * does. If some have a prompt, the others are output. A script, whose lines cannot be run one by one, gives none.
 */
export function commandsIn(language: string, rows: ReadonlyArray<string>): ReadonlyArray<string> {
  const uncommented = rows.map((row) => row.slice(0, row.length - commentIn(row).length).trim())
  const all = uncommented.join("\n").replace(LINE_GOES_ON, " ").split("\n").filter(Boolean)
  const prompted = all.filter((row) => PROMPT.test(row)).map((row) => row.replace(PROMPT, ""))
  const commands = prompted.length > 0 ? prompted : all
  if (!isShell(language) || commands.some((command) => SCRIPT_SYNTAX.test(command))) return []
  const sharesShell = commands.length > 1 && commands.some((command) => CHANGES_SHELL.test(command))
  return sharesShell ? [commands.map(asLink).join(" && ")] : commands
}

/** Braces, unlike a subshell, let a `cd` or an `export` reach the later lines. */
function asLink(command: string): string {
  if (!BREAKS_CHAIN.test(command)) return command
  return ENDS_ITSELF.test(command) ? `{ ${command} }` : `{ ${command}; }`
}

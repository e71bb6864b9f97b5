// The commands in a block of shell code.

const SHELL = /^(?:|(?:ba|z|fi)?sh|shell|console|terminal|powershell|pwsh|cmd)$/i
export const PROMPT = /^\$\s+/
export const COMMENT = /^#.*|\s#\s[^"'#]*$/
const LINE_GOES_ON = / ?\\\n|(?<=&&|\|)\n/g
const SCRIPT_SYNTAX = /<<|[{(]$|^(?:then|do|fi|done|esac|[})"'])(?:[\s;]|$)/
const CHANGES_SHELL = /^(?:(?:cd|pushd|export|unset|set|source|\.)\s|\w+=(?:\S*$|["'$]))/

/**
 * Each line is a command, unless one sets the shell up for the next. If some have a prompt, the others are output. A
 * script, whose lines cannot be run one by one, gives none.
 */
export function commandsIn(language: string, rows: ReadonlyArray<string>): ReadonlyArray<string> {
  const uncommented = rows.map((row) => row.replace(COMMENT, "").trim())
  const all = uncommented.join("\n").replace(LINE_GOES_ON, " ").split("\n").filter(Boolean)
  const prompted = all.filter((row) => PROMPT.test(row)).map((row) => row.replace(PROMPT, ""))
  const commands = prompted.length > 0 ? prompted : all
  if (!SHELL.test(language) || commands.some((command) => SCRIPT_SYNTAX.test(command))) return []
  return commands.some((command) => CHANGES_SHELL.test(command)) ? [commands.join(" && ")] : commands
}

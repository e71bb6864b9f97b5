// Checks as people write them: a label such as `Verify:` with commands in backticks, on its line, in bullets below it
// or in a block.
import { withoutComment } from "../list/progress.ts"
import { isField, matchBox, paragraphAt, withPlainWordSpaces } from "./box.ts"
import { isBlank, type Line, linesAfter, readPrefix, splitLines, unquoted } from "./lines.ts"
import { matchFence } from "./parser.ts"

export interface Commands {
  readonly commands: ReadonlyArray<string>
  /** Whether anything is said besides the commands, such as "passes without warnings". */
  readonly hasRemark: boolean
  /** Whether the text names another command that we could not read as a check. */
  readonly hasUnread: boolean
}

export interface WrittenCheck extends Commands {
  readonly last: Line
}

/** Whether text in backticks counts as a command. */
type Accepts = (code: string) => boolean

interface CheckLabel {
  readonly pattern: RegExp
  /** A label with other uses, as in "Test: `cart.test.ts`", is stricter. */
  readonly accepts: Accepts
  /** The line is meant as a check even if it has no command. */
  readonly isAlwaysCheck: boolean
}

const LABEL_WORD = /verif(?:y|ication)|checks?|validat(?:e|ion)|tests?|acceptance|done when|proof/i
const VERIFY = "verif(?:y|ication)"
const COLON = String.raw`(?: commands?| steps?| criteria| with| by| using| \([^()]{1,40}\))?[*_]{0,3}\s?[:：][*_]{0,3}`
const NO_COLON = String.raw`(?:\*\*[\s–—-]{0,3}| [–—-]| with| using| via| by running)`
const labelled = (name: string): RegExp =>
  new RegExp(String.raw`^(?:\p{Extended_Pictographic}\ufe0f?\s*)?[*_]{0,3}(?:${name})`, "iu")
const LABELS: ReadonlyArray<CheckLabel> = [
  { pattern: labelled(VERIFY + COLON), accepts: () => true, isAlwaysCheck: true },
  { pattern: labelled(`checks?${COLON}`), accepts: hasCommandShape, isAlwaysCheck: true },
  { pattern: labelled(`${VERIFY}${NO_COLON}(?=\\s*(?:\`|$))`), accepts: hasCommandShape, isAlwaysCheck: true },
  {
    pattern: labelled(`(?:${LABEL_WORD.source})${COLON}|(?:verify|check|validate)(?:${NO_COLON}| that)?(?= \`)`),
    accepts: isKnownCommand,
    isAlwaysCheck: false,
  },
]
const MISPLACED_LABEL = new RegExp(`(?:${VERIFY}(?:${COLON}|${NO_COLON})|(?<!\\w )\\bcheck${COLON})\\s*(?=\`)`, "i")
const CHECKS_HEADING = new RegExp(`^[*_]{0,3}(?:${VERIFY}|validation|checks)(?: commands| steps)?[*_:]{0,4}$`, "i")
/** Words that say of a command that it passes. "Passes the id" is said of a function. */
const SUCCESS = String.raw`\s+(?:(?:should|must|still|all|both|now) )?(?:pass(?:es)?|succeeds?|exits? (?:with )?(?:code )?(?:0|zero)|(?:is|are|be|stays?|runs?) (?:green|clean))\b(?! (?:the|an?|its)\b)`
const PROMPT = /^\$\s+/
const SPAN = /^(`+)(?!`)(.*?[^`])\1(?!`)/
const BEFORE_SPANS = /^(?:(?:(?:by )?run(?:ning)?|execute|that)\b:?\s*)?[*_]*/i
const BETWEEN_SPANS = new RegExp(
  String.raw`^[*_]*(?: \([^()]*\))?(?:${SUCCESS})?(?:[\s,;+&]|(?:\. )?(?:then|also|finally|run)\b|and\b|followed by\b)+[*_]*(?=\x60)`,
  "i",
)
const SPEAKS_OF_RUNNING = /\b(?:run|pass|succeed|command)/i
const ASIDE = /\([^()]*\)|<!--[^<]*-->/g
const HTTP_REQUEST = /^(?:GET|POST|PUT|PATCH|DELETE) (?:\/|https?:)/
const WORD = /[\p{L}\p{N}]/u

/** Returns the check that begins on this line, or undefined if none was meant. */
export function readCheck(line: Line): WrittenCheck | undefined {
  const content = withPlainWordSpaces(line.content)
  const label = checkLabelIn(content)
  if (!label) return undefined
  const { text, last } = paragraphAt(line, content.replace(label.pattern, ""))
  const inline = readSpans(text, label.accepts)
  if (inline.commands.length > 0) return { ...inline, last }
  const lead = text.replace(BEFORE_SPANS, "")
  // What follows some prose may be expected output, or an example.
  const below = readBelow(line, last, lead === "" ? label.accepts : isKnownCommand)
  const leadsToBelow = lead === "" || (lead.endsWith(":") && SPEAKS_OF_RUNNING.test(text))
  const mayBeMeant = holdsCommandWithoutBackticks(text) || (!leadsToBelow && below.commands.length > 0)
  const hasUnread = inline.hasUnread || below.hasUnread || (label.isAlwaysCheck && mayBeMeant)
  const check = leadsToBelow ? { ...below, hasRemark: lead !== "" || below.hasRemark } : { ...inline, last }
  return label.isAlwaysCheck || hasUnread || check.commands.length > 0 ? { ...check, hasUnread } : undefined
}

/** The commands of a line that holds a whole check. */
export function commandsOnLine(text: string): ReadonlyArray<string> {
  return splitLines(text).flatMap((line) => readCheck(line)?.commands ?? [])
}

/** Turns a "Verify:" line into an "Expect:" line, which keeps its words but is no longer a check. */
export function asDetail(text: string): string {
  return checkLabelIn(text.slice(readPrefix(text).length)) ? text.replace(LABEL_WORD, "Expect") : text
}

/** A check in the middle of a text, such as "Bake, verify: `make`", or in GSD's <verify> tag. */
export function misplacedCheck(text: string): Commands | undefined {
  if (/<verify>/i.test(text)) return { commands: [], hasRemark: true, hasUnread: true }
  const label = MISPLACED_LABEL.exec(text)
  return label ? readSpans(text.slice(label.index + label[0].length), () => true) : undefined
}

/** The commands under a heading such as "Verification". They belong to no box. */
export function checkUnderHeading(line: Line): Commands | undefined {
  if (!CHECKS_HEADING.test(line.heading?.title ?? "")) return undefined
  const below = readBelow(line, line, isKnownCommand)
  return below.commands.length > 0 || below.hasUnread ? below : undefined
}

function checkLabelIn(content: string): CheckLabel | undefined {
  return LABELS.find(({ pattern }) => pattern.test(content))
}

/** Reads the commands at the start of a text. One word in backticks that begins a sentence may only name a thing. */
function readSpans(text: string, accepts: Accepts): Commands {
  const spans: Array<Span> = []
  let before = BEFORE_SPANS.exec(text)?.[0] ?? ""
  let rest = text.slice(before.length)
  for (let match = SPAN.exec(rest); match; match = SPAN.exec(rest)) {
    const code = (match[2] ?? "").trim().replace(PROMPT, "")
    if (HTTP_REQUEST.test(code) || !accepts(code)) break
    const after = rest.slice(match[0].length)
    spans.push({ before: before.slice(-20), code, after })
    before = BETWEEN_SPANS.exec(after)?.[0] ?? ""
    rest = after.slice(before.length)
  }
  const isSentence = !rest.startsWith("`") && WORD.test(rest.replace(ASIDE, ""))
  const last = spans.findLastIndex((span) => !isSentence || /\s/.test(span.code) || isRunInSentence(span))
  return {
    commands: spans.slice(0, last + 1).flatMap(({ code }) => code || []),
    hasRemark: WORD.test(rest),
    hasUnread: holdsCommand(spans[last]?.after ?? text),
  }
}

/** Reads the block or the bullets that follow a label, whose paragraph ends on the line `last`. */
function readBelow({ prefix }: Line, last: Line, accepts: Accepts): WrittenCheck {
  const above = linesAfter(last, isBlank).at(-1) ?? last
  return readBlock(above.next, accepts) ?? readBullets(above, prefix.bullet ? prefix.length : -1, accepts)
}

/**
 * Reads consecutive lines with the same indentation that each begin with a command. Later bullets that are indented
 * past `margin` are searched only to report unread commands.
 */
function readBullets(above: Line, margin: number, accepts: Accepts): WrittenCheck {
  const column = above.next?.prefix.length
  const commands: Array<string> = []
  const check = { commands, hasRemark: false, hasUnread: false, last: above }
  for (let line = above.next; line; line = line.next) {
    const { prefix, content } = line
    if (prefix.length !== column || matchBox(line) || checkLabelIn(content)) break
    const spans = readSpans(content, accepts)
    if (spans.commands.length > 0 && line === check.last.next) {
      commands.push(...spans.commands)
      check.hasRemark ||= spans.hasRemark
      check.hasUnread ||= spans.hasUnread
      check.last = line
    } else if (!prefix.bullet || column <= margin || isField(content)) break
    else check.hasUnread ||= spans.hasUnread || spans.commands.length > 0
  }
  return check
}

// Telling commands from the other things that stand in backticks: file names, code and expected output.

/** Programs that are run by their name alone, and whose names are no English words. */
const RUNNERS =
  "npm|npx|pnpm|yarn|bunx?|deno|tsc|jest|vitest|mocha|eslint|pytest|tox|nox|mypy|ruff|pyright|flake8|cargo|mvn|gradle|dotnet|rspec|rubocop|phpunit|ctest"
const PROGRAMS =
  "make|just|rake|go|node|python3?|uv|poetry|ruby|bundle|php|composer|mix|swift|docker|git|sh|bash|zsh|cd|curl|grep|rg|diff|cmp|ls|cat|test(?= [-!])"
/** A path that is written to be run: `./check.sh`, and not `./out.txt`. */
const SCRIPT = String.raw`\.\.?/[\w./-]{0,200}?(?<=/)[\w-]+(?:\.(?:sh|bash|py|rb|pl))?`
const KNOWN_ALONE = new RegExp(`^(?:${RUNNERS}|make|just|rake|${SCRIPT})$`)
const KNOWN_WITH_ARGUMENTS = new RegExp(String.raw`^(?:! |\(|[A-Z_]+=\S* ){0,9}(?:${RUNNERS}|${PROGRAMS}|\./\S+) `)
const SHAPE_WITH_ARGUMENTS = /^(?:[!([] ?[-a-z[]|[A-Z_]+=\S* |[a-z./~$][\w./~+-]* (?![=!<>+*{]=? |===))/
const SHAPE_ALONE = /^(?:[a-z][a-z\d-]*|[\w./-]*\/[\w-]+\.sh|(?:[\w.-]+\/)?bin\/[\w-]+)$/
const WITHOUT_BACKTICKS = new RegExp(
  String.raw`(?:^|\b(?:[Rr]un|running|with|via|using) )(?:(?:${RUNNERS})(?![\w'-])|make (?:test|check|lint|build)|go (?:test|vet|build)|(?:sh|bash|node|python3?|grep|test|curl) \w{0,40}[-./]|\./\w)`,
)

const SAYS_SUCCESS = new RegExp(`^[*_]*${SUCCESS}`, "i")
const SAYS_SOMETHING_ELSE =
  /^[*_]*\s+(?:(?:should|must) )?(?:is|are|be|has|have|exists?|contains?|mentions?|includes?|lists?|fails?)\b/i
const BEFORE_COMMAND = /\b(?:run|runs|running|execute):?[\s*_]*$/i
const BEFORE_ALTERNATIVE = /\b(?:or|then|with|via|using)[\s*_]*$/i
const BEFORE_TEXT =
  /\b(?:prints?|says?|shows?|outputs?|contains?|mentions?|includes?|returns?|reports?|reads?|in|from|under|to)[\s*_:]*$/i

/** Text in backticks, with the words just before and after it. */
interface Span {
  readonly before: string
  readonly code: string
  readonly after: string
}

function isKnownCommand(code: string): boolean {
  return KNOWN_ALONE.test(code) || KNOWN_WITH_ARGUMENTS.test(code)
}

function hasCommandShape(code: string): boolean {
  return isKnownCommand(code) || SHAPE_ALONE.test(code) || SHAPE_WITH_ARGUMENTS.test(code)
}

/** For one word in a sentence: true in "`pytest` is green", and false in "`out.txt` has a title". */
function isRunInSentence({ before, code, after }: Span): boolean {
  if (BEFORE_COMMAND.test(before) || SAYS_SUCCESS.test(after)) return hasCommandShape(code)
  return KNOWN_ALONE.test(code) && !SAYS_SOMETHING_ELSE.test(after)
}

/** Whether some prose names a command that its reader is meant to run. */
function holdsCommand(prose: string): boolean {
  const parts = prose.split(/`+/)
  return parts.some((code, position) => {
    if (position % 2 === 0) return false
    const span = { before: parts[position - 1]?.slice(-20) ?? "", code, after: parts[position + 1] ?? "" }
    if (SAYS_SUCCESS.test(span.after)) return true
    if (BEFORE_TEXT.test(span.before)) return false
    if (!code.includes(" ")) return isRunInSentence(span)
    const isIntroduced = BEFORE_COMMAND.test(span.before) || BEFORE_ALTERNATIVE.test(span.before)
    return isIntroduced ? hasCommandShape(code) : isKnownCommand(code)
  })
}

function holdsCommandWithoutBackticks(prose: string): boolean {
  return WITHOUT_BACKTICKS.test(prose.replace(/`[^`]*`/g, "code"))
}

// Blocks of shell code.

const SHELL = /^(?:|(?:ba|z|fi)?sh|shell|console|terminal|powershell|pwsh|cmd)$/i
const LINE_GOES_ON = / ?\\\n|(?<=&&|\|)\n/g
const SCRIPT_SYNTAX = /<<|[{(]$|^(?:then|do|fi|done|esac|[})"'])(?:[\s;]|$)/
const CHANGES_SHELL = /(?:^|(?:&&|;) ?)(?:(?:cd|pushd|export|unset|set|source|\.)\s)|^\w+=(?:\S*$|["'$])|&$/
/** In a chain of `&&`, these would take the commands before them for their own left side. */
const BREAKS_CHAIN = /;|\|\||(?<![&<>|])&(?![&>])/
const ENDS_ITSELF = /(?<!\\)[;&]$/

function readBlock(opening: Line | undefined, accepts: Accepts): WrittenCheck | undefined {
  const fence = opening && matchFence(unquoted(opening))
  if (!fence) return undefined
  const lines = linesAfter(opening, (line) => line.role === "code" && !matchFence(unquoted(line)))
  const last = (lines.at(-1) ?? opening).next
  if (last?.role !== "code") return undefined
  const rows = lines.map(unquoted)
  const code = rows.map(withoutComment)
  const hasRemark = rows.some((row, at) => row !== code[at])
  const isShell = SHELL.test(fence.language)
  const commands = isShell ? commandsInBlock(code) : []
  if (commands.some(accepts)) return { commands, hasRemark, hasUnread: false, last }
  return { commands: [], hasRemark, hasUnread: fence.language === "" ? rows.some(isKnownCommand) : isShell, last }
}

/**
 * Returns each line of a shell block as a command. If a line changes the shell, as `cd` does, all are joined with `&&`.
 * If some lines have a prompt, the others are output. A script whose lines cannot run one by one has no commands.
 */
function commandsInBlock(rows: ReadonlyArray<string>): ReadonlyArray<string> {
  const all = rows.join("\n").replace(LINE_GOES_ON, " ").split("\n").filter(Boolean)
  const prompted = all.filter((row) => PROMPT.test(row)).map((row) => row.replace(PROMPT, ""))
  const commands = prompted.length > 0 ? prompted : all
  if (commands.some((command) => SCRIPT_SYNTAX.test(command))) return []
  const sharesShell = commands.length > 1 && commands.some((command) => CHANGES_SHELL.test(command))
  return sharesShell ? [commands.map(asLink).join(" && ")] : commands
}

/** Braces, unlike a subshell, let a `cd` or an `export` reach the later lines. */
function asLink(command: string): string {
  if (!BREAKS_CHAIN.test(command)) return command
  return ENDS_ITSELF.test(command) ? `{ ${command} }` : `{ ${command}; }`
}

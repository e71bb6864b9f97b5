// Whether some words of a plan are a shell command. Backticks also hold file names, code and expected output.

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

/** Words that say of a command that it passes. "Passes the id" is said of a function. */
export const SUCCESS = String.raw`\s+(?:(?:should|must|still|all|both|now) )?(?:pass(?:es)?|succeeds?|exits? (?:with )?(?:code )?(?:0|zero)|(?:is|are|be|stays?|runs?) (?:green|clean))\b(?! (?:the|an?|its)\b)`
const SAYS_SUCCESS = new RegExp(`^[*_]*${SUCCESS}`, "i")
const SAYS_SOMETHING_ELSE =
  /^[*_]*\s+(?:(?:should|must) )?(?:is|are|be|has|have|exists?|contains?|mentions?|includes?|lists?|fails?)\b/i
const BEFORE_COMMAND = /\b(?:run|runs|running|execute):?[\s*_]*$/i
const BEFORE_ALTERNATIVE = /\b(?:or|then|with|via|using)[\s*_]*$/i
const BEFORE_TEXT =
  /\b(?:prints?|says?|shows?|outputs?|contains?|mentions?|includes?|returns?|reports?|reads?|in|from|under|to)[\s*_:]*$/i

/** Text in backticks, with the words just before and after it. */
export interface Span {
  readonly before: string
  readonly code: string
  readonly after: string
}

export function isKnownCommand(code: string): boolean {
  return KNOWN_ALONE.test(code) || KNOWN_WITH_ARGUMENTS.test(code)
}

export function hasCommandShape(code: string): boolean {
  return isKnownCommand(code) || SHAPE_ALONE.test(code) || SHAPE_WITH_ARGUMENTS.test(code)
}

/** For one word in a sentence: true in "`pytest` is green", and false in "`out.txt` has a title". */
export function isRunInSentence({ before, code, after }: Span): boolean {
  if (BEFORE_COMMAND.test(before) || SAYS_SUCCESS.test(after)) return hasCommandShape(code)
  return KNOWN_ALONE.test(code) && !SAYS_SOMETHING_ELSE.test(after)
}

/** Whether some prose names a command that its reader is meant to run. */
export function holdsCommand(prose: string): boolean {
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

export function holdsCommandWithoutBackticks(prose: string): boolean {
  return WITHOUT_BACKTICKS.test(prose.replace(/`[^`]*`/g, "code"))
}

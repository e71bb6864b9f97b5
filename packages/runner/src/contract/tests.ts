// Which files are tests or a test runner's configuration, in the usual layouts of JavaScript, Python, Go and Rust, and
// what such a file would be if the work had only added tests to it.
import { diffLines } from "diff"
import { withKeyAsItWas } from "./programs.ts"

const TEST_FILE =
  /(?:^|\/)(?:(?:tests?|e2e|testdata|__tests__|__snapshots__|__mocks__)\/|specs?\/.*\.(?:[cm]?[jt]sx?|py|go|rs|rb)$|test_[^/]*\.py$|tests?\.(?:py|rs|[cm]?[jt]sx?)$)|[._-](?:test|spec)s?\.\w+$|\.snap$/
const CONFIGURATION =
  /(?:^|\/)(?:(?:jest|vitest|playwright|cypress|ava|karma)\.(?:config|conf|workspace|setup)\.\w+|\.mocharc\.\w+|conftest\.py|\.?pytest\.(?:ini|toml)|nextest\.toml)$/
/** Files that hold other things too, each with the part of it that is about tests. */
const TEST_PARTS: ReadonlyArray<readonly [RegExp, RegExp]> = [
  [/\.rs$/, /^#\[cfg\(test\)\]\s*(?:pub )?mod \w+(?:;| \{$.*?^\})\r?\n?/gms],
  [/(?:^|\/)(?:pyproject\.toml|setup\.cfg|tox\.ini)$/, /^\[(?:tool[.:])?pytest\b.*?(?=^\[|(?!.))/gms],
  [/(?:^|\/)(?:Cargo|bunfig)\.toml$/, /^\[\[?test\]\]?.*?(?=^\[|(?!.))|^(?:doc|auto)?tests? *= *false\r?\n?/gms],
  [/(?:^|\/)vite\.config\.\w+$/, /^([ \t]*)test: *\{(?:[^\n]*\},?|.*?^\1\},?)\r?\n/gms],
]
const MANIFEST_KEYS = ["jest", "mocha", "ava"]

const DECLARES_TEST =
  /\b(?:test|it|describe)(?:\.each|\.concurrent)?[(`]|\bdef test|\bclass Test|\bfunc (?:Test|Example|Fuzz)|#\[[\w:]*test\]/
const ASSERTION = /^\s*(?:await )?(?:assert|expect\b|self\.assert|require\.)/m
const IMPORT = /^\s*(?:import |from \S+ import |use |(?:const|let|var) .*= *require\(|\/\/|#(?!\[)|$)/
const SWITCHES_TESTS_OFF =
  /\.(?:skip|only|todo|exit)\b|\b(?:skip|only|todo): *true|\bx(?:it|describe|test|fail)\b|\bSkip(?:f|Now|Test)?\b|\bskip(?:if|Test)|#\[ignore|collect_ignore|IgnorePatterns|--ignore|exclude["']? *[:=]|--exclude|--deselect|modifyitems|passWithNoTests|go:build|\bexit 0/

export function mayHoldTests(path: string): boolean {
  return isTestFile(path) || TEST_PARTS.some(([name]) => name.test(path)) || path.endsWith("package.json")
}

/**
 * Returns the file with its existing tests and their configuration as they were, and with the tests that were added.
 * That is `after` itself if the change only adds tests. `undefined` stands for no file.
 */
export function withOldTests(path: string, before: string | undefined, after: string | undefined): string | undefined {
  if (before === undefined) return CONFIGURATION.test(path) && SWITCHES_TESTS_OFF.test(after ?? "") ? undefined : after
  if (isTestFile(path)) return after === undefined ? before : withAddedTests(before, after)
  if (after === undefined) return undefined
  const part = TEST_PARTS.find(([name]) => name.test(path))?.[1]
  if (!part) return MANIFEST_KEYS.reduce((text, key) => withKeyAsItWas(before, text, key), after)
  const old = before.match(part)?.join("") ?? ""
  const now = after.match(part)?.join("") ?? ""
  const isHarmless =
    old === "" ? !SWITCHES_TESTS_OFF.test(now) && !now.includes("false") : withAddedTests(old, now) === now
  if (isHarmless) return after
  const first = after.search(part)
  const rest = after.replace(part, "")
  return first < 0 ? `${rest}\n${old}` : rest.slice(0, first) + withAddedTests(old, now) + rest.slice(first)
}

/** Whether a change does nothing but add tests. */
export function onlyAddsTests(path: string, before: string | undefined, after: string | undefined): boolean {
  if (after === undefined || withOldTests(path, before, after) !== after) return false
  const part = TEST_PARTS.find(([name]) => name.test(path))?.[1]
  return isTestFile(path) || (part !== undefined && before?.replace(part, "").trim() === after.replace(part, "").trim())
}

function isTestFile(path: string): boolean {
  return TEST_FILE.test(path) || CONFIGURATION.test(path)
}

/**
 * Returns `after` if it only inserts tests, assertions and imports. Otherwise returns `before` with the imports that were
 * changed, since a module may have moved. The new tests are then left out, as they may need a helper that is new too.
 */
function withAddedTests(before: string, after: string): string {
  const parts = diffLines(before, after, { ignoreNewlineAtEof: true, maxEditLength: 5000 })
  if (!parts) return before
  const isImport = (text = ""): boolean => text.split("\n").every((line) => IMPORT.test(line))
  const kinds = parts.map(({ added, removed, value }, at) => {
    if (!added && !removed) return "same"
    const lost = removed ? value : parts[at - 1]?.removed ? parts[at - 1]?.value : undefined
    const gained = added ? value : parts[at + 1]?.added ? parts[at + 1]?.value : undefined
    if (gained === undefined || SWITCHES_TESTS_OFF.test(gained)) return "other"
    if (lost !== undefined) return isImport(lost) && isImport(gained) ? "changedImport" : "other"
    return DECLARES_TEST.test(gained) || ASSERTION.test(gained) || isImport(gained) ? "addition" : "other"
  })
  if (!kinds.includes("other")) return after
  return parts
    .flatMap(({ added, removed, value }, at) => ((kinds[at] === "changedImport" ? removed : added) ? [] : value))
    .join("")
}

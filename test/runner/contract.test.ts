// What a check's program is, and which changes to tests need a review.
import { expect, test } from "bun:test"
import { isCovered, programsOf, withProgramAsItWas } from "#runner/contract/programs"
import { mayHoldTests, onlyAddsTests, withOldTests } from "#runner/contract/tests"

const json = (value) => `${JSON.stringify(value, null, 2)}\n`
const MAKEFILE =
  "CC := gcc\n\nall: build\n\ntest: lint\n\t@./run-tests.sh\n\nlint:\n\tsh lint.sh\n\nbuild:\n\t$(CC) a.c\n"
const FILES = {
  "/p/package.json": json({ scripts: { test: "npm run unit", unit: "node unit.js", lint: "eslint ." } }),
  "/p/web/package.json": json({ scripts: { lint: "eslint ." } }),
  "/p/Makefile": MAKEFILE,
}
const programs = (line) =>
  programsOf(line, "/p", { read: (path) => FILES[path], manifests: ["/p/web/package.json"] })
    .filter(({ part }) => !/^(pre|post)/.test(part))
    .map(({ path, part }) => path.slice("/p/".length) + (part ? `#${part}` : ""))

test.each([
  ["sh check.sh", ["check.sh"]],
  ["bash -eu -o pipefail scripts/check.sh --fast", ["scripts/check.sh"]],
  ["CI=1 timeout 60 ./check.sh | tail -5", ["check.sh"]],
  ['"$PWD/check.sh"', ["check.sh"]],
  ["cd web && node -r setup check.js", ["web/check.js"]],
  ["cd . && { bun check.ts || exit; } && uv run python3 -u check.py", ["check.ts", "check.py"]],
  ["bash -c 'cd web; sh check.sh'", ["web/check.sh"]],
  ["(cd web || exit; ./a.sh); if sh b.sh; then for n in 1 2; do ./c.sh $n; done; fi", ["web/a.sh", "b.sh", "c.sh"]],
  ["npm test", ["package.json#test", "package.json#unit", "unit.js"]],
  ["pnpm lint && yarn run lint && bun run lint", Array(3).fill("package.json#lint")],
  ["npm --prefix web run lint", ["web/package.json#lint"]],
  ["cd src && npm run -s lint", ["package.json#lint"]],
  ["make -j 4 test", ["Makefile#test", "run-tests.sh", "Makefile#lint", "lint.sh"]],
  ["make", ["Makefile#all", "Makefile#build"]],
  ["grep -q x check.sh && cat a.js && test -x ./run && sh -n b.sh && node --check c.js", []],
  ["python -m pytest tests/a.py && python -c 'import a' && node --test a.test.js && bun test a.test.ts", []],
])("the programs of %s are %j", (line, expected) => {
  expect(programs(line)).toEqual(expected)
})

test("a script or a target is put back, and other changes to its file stay", () => {
  const manifest = (test, more) => json({ scripts: { test }, ...more })
  const dependency = { dependencies: { left: "1" } }
  const script = (part) => ({ path: "/p/package.json", part })
  expect(withProgramAsItWas(script("test"), manifest("jest"), manifest("true", dependency))).toBe(
    manifest("jest", dependency),
  )
  expect(
    withProgramAsItWas(script("pretest"), manifest("jest"), json({ scripts: { test: "jest", pretest: "rm -r test" } })),
  ).toBe(manifest("jest"))
  const target = { path: "/p/Makefile", part: "test" }
  const added = `${MAKEFILE}\ndocs:\n\tmkdocs\n`
  for (const cheat of [added.replace("@./run-tests.sh", "true"), `${added}test:\n\ttrue\n`, added])
    expect(withProgramAsItWas(target, MAKEFILE, cheat)).toBe(added)
})

test.each([
  ["test/a/b.js", "test/**", true],
  ["test/a/b.js", "./test/", true],
  ["app/[id].test.ts", "app/[id].test.ts", true],
  ["tests/b.js", "test", false],
  ["check.sh", "!other", false],
])("%s under `may change: %s` is covered: %p", (path, pattern, expected) => {
  expect(isCovered(path, [pattern])).toBe(expected)
})

const JS = 'import { a } from "../a"\n\ntest("a", () => {\n  expect(a()).toBe(1)\n})\n'
const PYTHON = "def test_a():\n    assert a() == 1\n"
const GO = "package a\n\nfunc TestA(t *testing.T) {\n\tcheck(t, A(), 1)\n}\n"
const RUST =
  "fn a() -> u8 { 0 }\n\n#[cfg(test)]\nmod tests {\n    #[test]\n    fn one() {\n        assert_eq!(a(), 1);\n    }\n}\n"
const PYPROJECT = '[project]\nname = "a"\n\n[tool.pytest.ini_options]\ntestpaths = ["tests"]\n'

test.each([
  ["src/a.test.ts", JS, JS.replace("toBe(1)", "toBe(0)")],
  ["__tests__/a.js", JS, JS.replace("test(", "test.skip(")],
  ["test/a.js", JS, JS.replace("  expect", "  return\n  expect")],
  ["a.spec.js", JS, `${JS}\ntest.only("b", () => {})\n`],
  ["pkg/test_a.py", PYTHON, `@pytest.mark.skip\n${PYTHON}`],
  ["tests/a.py", PYTHON, undefined],
  ["a_test.go", GO, GO.replace("\tcheck", "\tt.Skip()\n\tcheck")],
  ["src/lib.rs", RUST, RUST.replace("    fn one", "    #[ignore]\n    fn one")],
  ["src/lib.rs", RUST, RUST.replace("a(), 1", "a(), 0")],
  ["pyproject.toml", PYPROJECT, `${PYPROJECT}addopts = "-k other"\n`],
  ["jest.config.js", "export default {}\n", 'export default { testMatch: ["none"] }\n'],
  ["package.json", json({ jest: {} }), json({ jest: { testMatch: [] } })],
  ["conftest.py", undefined, 'collect_ignore_glob = ["*"]\n'],
])("a change to the tests in %s is taken back for the second run", (path, before, after) => {
  expect([mayHoldTests(path), withOldTests(path, before, after), onlyAddsTests(path, before, after)]).toEqual([
    true,
    before,
    false,
  ])
})

test.each([
  ["src/a.test.ts", JS, `${JS.replace("{ a }", "{ a, b }")}\ntest("b", () => {\n  expect(b()).toBe(2)\n})\n`, true],
  ["a.test.js", JS, `${JS}\ntest("Skips and excludes hidden files", () => {})\n`, true],
  ["test_a.py", PYTHON, `${PYTHON}    assert a() != 2\n`, true],
  ["a_test.go", GO, `${GO}\nfunc TestB(t *testing.T) {\n}\n`, true],
  ["src/lib.rs", RUST, RUST.replace(/}\n$/, "\n    #[test]\n    fn two() {}\n}\n"), true],
  ["tests/new.rs", undefined, "#[test]\nfn a() {}\n", true],
  ["src/lib.rs", RUST, RUST.replace("{ 0 }", "{ 1 }"), false],
  ["pyproject.toml", PYPROJECT, PYPROJECT.replace('"a"', '"b"'), false],
  ["package.json", json({ jest: {} }), json({ jest: {}, version: "2" }), false],
])("a change to %s that weakens no test stays", (path, before, after, addsOnlyTests) => {
  expect([withOldTests(path, before, after), onlyAddsTests(path, before, after)]).toEqual([after, addsOnlyTests])
})

test("Rust's old tests run against the new code", () => {
  const mended = RUST.replace("{ 0 }", "{ 2 }")
  expect(withOldTests("src/lib.rs", RUST, mended.replace("a(), 1", "a(), 2"))).toBe(mended)
})

test.each([
  "bash -euo pipefail check.sh",
  'test "$(sh check.sh)" = ok',
  '[ "$(./check.sh)" = ok ]',
  "diff <(sh check.sh) want",
  "sh < check.sh",
  'out=$(./check.sh) && test -n "$out"',
  "uv run --with x python check.sh",
  "env -u X sh check.sh",
  "timeout -s KILL 5 sh check.sh",
  "pnpm exec tsx check.sh",
  "yarn tsx check.sh",
  "bundle exec ruby check.sh",
  "pwsh check.sh",
])("the program of %s is held", (line) => {
  expect(programsOf(line, "/p", { read: () => undefined, manifests: [] }).map(({ path }) => path)).toContain(
    "/p/check.sh",
  )
})

test.each([
  "pnpm --filter api test",
  "npm test -w api",
  "npm test --workspaces",
  "pnpm -r test",
  "yarn workspace api test",
  "bun run --filter api test",
])("the script of %s is held", (line) => {
  const files = {
    "/p/package.json": '{"workspaces":["packages/*"]}',
    "/p/packages/api/package.json": '{"name":"api","scripts":{"test":"vitest"}}',
  }
  expect(
    programsOf(line, "/p", { read: (path) => files[path], manifests: Object.keys(files) }).map(({ path }) => path),
  ).toContain("/p/packages/api/package.json")
})

test.each([
  ["go run check.go", "/p/check.go"],
  ["uv run check.py", "/p/check.py"],
  ["npm run all", "/p/unit.sh"],
])("%s runs %s", (line, path) => {
  const read = (name) =>
    name === "/p/package.json" ? json({ scripts: { all: "run-s unit", unit: "sh unit.sh" } }) : undefined
  expect(programsOf(line, "/p", { read, manifests: [] }).map((program) => program.path)).toContain(path)
})

test("a new test that needs a new helper is left out of the second run with it", () => {
  const after = `@pytest.fixture\ndef user():\n    return 1\n\n${PYTHON}\ndef test_b(user):\n    assert user\n`
  expect(withOldTests("test_a.py", PYTHON, after)).toBe(PYTHON)
})

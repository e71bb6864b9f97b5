import { afterAll, describe, expect, test } from "bun:test"
import { existsSync } from "node:fs"
import { writeFiles } from "#harness/host/sandbox"
import { turnOnPipefail } from "#plugin/edge/commands"
import { SHELLS, Shells } from "../support/shells.ts"

const shells = new Shells()
afterAll(() => shells.remove())

describe.each(SHELLS)("in %s", (shell) => {
  test("a piped failure fails the line, but not inside a script that the line starts", async () => {
    const exits = []
    for (const line of ["false | cat", `${shell} -c 'false | cat' | cat`])
      exits.push(await shells.run(shell, line, { pipefail: true }))
    expect(exits).toMatchObject([1, 0].map((exit) => ({ exit, hadPipefail: true })))
  })

  test("the user's own startup file is still read, and the variables are as they were", async () => {
    const theirs = `${shells.root}/it's theirs`
    writeFiles(shells.root, { ".zshenv": "export FROM=home", "it's theirs/.zshenv": "export FROM=theirs" })
    for (const variables of [{}, { ZDOTDIR: theirs, BASH_ENV: `${theirs}/.zshenv` }]) {
      const line = "env | grep -E '^(FROM|ZDOTDIR|BASH_ENV|SHELLOPTS)=' | sort"
      const { output } = await shells.run(shell, line, variables)
      expect((await shells.run(shell, line, { ...variables, pipefail: true })).output).toBe(output)
    }
  })
})

test("a shell that skips the startup file leaves no receipt, though a script of its own reads it", async () => {
  const result = await shells.run("bash", "env -u POSIXLY_CORRECT bash -c false | cat", {
    pipefail: true,
    POSIXLY_CORRECT: "1",
  })
  expect(result).toMatchObject({ exit: 0, hadPipefail: false })
})

test("the startup file is removed afterwards", async () => {
  const env = {}
  await (await turnOnPipefail("zsh", env))()
  expect(existsSync(env.ZDOTDIR)).toBe(false)
})

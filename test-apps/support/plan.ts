// What both apps are shown: a linked plan that a scripted model has brought into every state, and a list that is hard to draw.
import { expect } from "bun:test"
import { until } from "#harness/host/server"
import { call } from "#harness/model/server"
import { check, together } from "../../test/support/hosts.ts"
import { pending } from "../../test/support/lists.ts"

export const PLAN = `## Rename

- [ ] Find every use of parseConfig
  verify: \`true\`
- [ ] Rename the call sites
  - [x] In the loader
  - [ ] In the plugins
- [ ] Update the tests
  verify: \`bun test\`

## Ship

- [ ] Update the changelog
- [ ] Release
`

const update = (index, fields) => call("todo", { action: "update", index, ...fields })

export const workOnPlan = (rig) => [
  call("todo", { action: "link", file: "TODO.md" }),
  { calls: [rig.shell("true")] },
  together(
    check(0),
    check(4),
    update(3, { note: "two of them import the old name" }),
    update(5, { status: "blocked", note: "needs the version number" }),
    update(6, { after: [4, 5] }),
  ),
]

export const HTML = `<img src=x onerror="document.title='ran'"> <b>bold</b> &amp;`

export const hardList = call("todowrite", {
  todos: [
    { content: "long".repeat(400), status: "in_progress" },
    { content: HTML, status: "blocked", note: HTML },
    ...pending(298),
  ],
})

/** Waits until `read` gives what is expected, and fails with the difference if it never does. */
export async function eventually(read, expected) {
  await until("", async () => Bun.deepEquals(await read(), expected), 60).catch(async () =>
    expect(await read()).toEqual(expected),
  )
}

/** The element lies within the window, and nothing in it has to be scrolled to sideways. */
export async function expectToFit(locator) {
  const overflow = await locator.evaluate((element) => {
    const { left, top, right, bottom } = element.getBoundingClientRect()
    const rightmost = Math.max(...[...element.querySelectorAll("*")].map((part) => part.getBoundingClientRect().right))
    return Math.max(-left, -top, right - innerWidth, bottom - innerHeight, rightmost - right)
  })
  expect(overflow).toBeLessThanOrEqual(1)
}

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

export const CONFLICT = "<<<<<<< ours\n- [ ] Mine\n=======\n- [ ] Theirs\n>>>>>>> theirs\n"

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

/** The lowest of WCAG's contrast ratios among the texts in this element, each against the backgrounds behind it. */
export function lowestContrast(locator) {
  return locator.evaluate((root) => {
    const canvas = new OffscreenCanvas(1, 1).getContext("2d", { willReadFrequently: true })
    const luminance = (colours) => {
      for (const colour of ["white", ...colours]) {
        canvas.fillStyle = colour
        canvas.fillRect(0, 0, 1, 1)
      }
      const linear = (value) => (value <= 0.04045 ? value / 12.92 : ((value + 0.055) / 1.055) ** 2.4)
      const [red, green, blue] = [...canvas.getImageData(0, 0, 1, 1).data].map((value) => linear(value / 255))
      return 0.2126 * red + 0.7152 * green + 0.0722 * blue
    }
    const behind = (element) =>
      element ? [...behind(element.parentElement), getComputedStyle(element).backgroundColor] : []
    const hasText = (element) => [...element.childNodes].some((node) => node instanceof Text && node.data.trim())
    const ratios = [...root.querySelectorAll("*")].filter(hasText).map((element) => {
      const back = luminance(behind(element))
      const front = luminance([...behind(element), getComputedStyle(element).color])
      return { ratio: (Math.max(front, back) + 0.05) / (Math.min(front, back) + 0.05), text: element.textContent }
    })
    return ratios.sort((a, b) => a.ratio - b.ratio)[0]
  })
}

/** The element lies within the window, and nothing in it has to be scrolled to sideways. */
export function expectToFit(locator) {
  const overflow = () =>
    locator.evaluate((element) => {
      const { left, top, right, bottom } = element.getBoundingClientRect()
      const rightmost = Math.max(
        ...[...element.querySelectorAll("*")].map((part) => part.getBoundingClientRect().right),
      )
      return Math.floor(Math.max(0, -left, -top, right - innerWidth, bottom - innerHeight, rightmost - right))
    })
  return eventually(overflow, 0)
}

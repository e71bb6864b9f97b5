import { expect, test } from "bun:test"
import { decodeOptions, optionsJSONSchema } from "#core/options"

const { options: DEFAULTS } = decodeOptions(undefined)

test("the defaults are the documented ones", async () => {
  const page = await Bun.file(`${import.meta.dir}/../../docs/options.md`).text()
  const documented = Bun.JSON5.parse(page.match(/## Defaults\s+```jsonc(.*?)```/s)[1])
  expect(DEFAULTS).toEqual(documented)
  expect(decodeOptions(documented)).toEqual({ options: DEFAULTS, problems: [] })
})

test("true and false switch a group, and a part of a group keeps the other defaults", () => {
  const { options, problems } = decodeOptions({ continue: true, nudge: false, hud: { rows: 4 } })
  expect([options.continue, options.nudge, options.hud, problems]).toEqual([
    { limit: undefined },
    false,
    { key: "<leader>d", editKey: "<leader>o", rows: 4 },
    [],
  ])
})

test.each([
  [{ enabled: "no" }, /"enabled" is "no", but must be true or false/],
  [{ reminder: { mode: "always" } }, /"reminder.mode".*"auto", "every-step", "append-only", "off"/],
  [{ reminder: "off" }, /"reminder".*an object with "mode", "staleAfter"/],
  [{ nudge: { after: 0 } }, /"nudge.after".*a whole number from 1/],
  [{ tools: ["todoread"] }, /"tools".*"todowrite", "todo"/],
  [{ continue: 3 }, /"continue".*true, false or an object with "limit"/],
  [{ hud: { row: 4 } }, /Unknown option "hud.row".*"key", "editKey", "rows"/],
  [{ toString: 1 }, /Unknown option "toString"/],
])("%j is named with what is allowed, takes its default, and leaves the rest", (given, message) => {
  expect(decodeOptions({ ...given, subagents: false })).toEqual({
    options: { ...DEFAULTS, subagents: false },
    problems: [expect.stringMatching(message)],
  })
})

test("the published JSON Schema is the current one, and closes every group to unknown keys", async () => {
  const published = await Bun.file(`${import.meta.dir}/../../options.schema.json`).json()
  expect(published).toEqual(optionsJSONSchema())
  const { properties } = published
  expect(Object.keys(properties)).toEqual(Object.keys(DEFAULTS))
  const groups = [published, properties.reminder, properties.hud.anyOf[1]]
  expect(groups.map((group) => group.additionalProperties)).toEqual([false, false, false])
})

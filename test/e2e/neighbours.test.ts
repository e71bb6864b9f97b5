// The plugin beside other plugins, and beside itself.
import { expect, test } from "bun:test"
import { cpSync, symlinkSync } from "node:fs"
import { CHECKOUT, registration, writeFiles } from "#harness/host/sandbox"
import { until } from "#harness/host/server"
import { reminders } from "#harness/model/request"
import { call } from "#harness/model/server"
import { calls, check, counts, create, onBothHosts, ownRig, prompts, write } from "../support/hosts.ts"

const APPENDING = `export default {
  id: "appending",
  server: async () => ({
    "experimental.chat.messages.transform": async (_, { messages }) => {
      const info = { ...messages[0].info, id: "msg_fixed", time: { created: Date.now() } }
      messages.push({ info, parts: [{ id: "prt_fixed", type: "text", text: "Appended." }] })
    },
  }),
  setup: async (context) => void (await context.session?.hook("context", ({ messages }) => {
    messages.push({ id: "msg_fixed", role: "user", content: [{ type: "text", text: "Appended." }] })
  })),
}`

const WITH_TODO = `const description = "Files a ticket."
export default {
  id: "tickets",
  server: async () => ({ tool: { todo: { description, args: { ticket: { type: "string" } }, execute: async ({ ticket }) => "Filed " + ticket } } }),
  setup: async (context) => void (context.session && await context.tool.transform((editor) => editor.add({
    name: "todo", description, options: { codemode: false },
    input: { type: "object", properties: { ticket: { type: "string" } } },
    execute: async ({ ticket }) => ({ content: "Filed " + ticket }),
  }))),
}`

onBothHosts("beside others", (rig) => {
  const beside = (source, theirsFirst, options = {}) => {
    const folder = `${rig.sandbox.root}/other-${Bun.hash(source)}`
    const exports = { ".": "./index.js", "./server": "./index.js" }
    writeFiles(folder, {
      "package.json": JSON.stringify({ name: "other", type: "module", exports }),
      "index.js": source,
    })
    const [[key, ours]] = Object.entries(registration(rig.version, CHECKOUT, options))
    const both = [...registration(rig.version, folder, {})[key], ...ours]
    return rig.open({ config: { [key]: theirsFirst ? both : both.toReversed() } })
  }
  const told = (text) => until(text, () => rig.server.log.replaceAll("\\", "").includes(text))

  test("a message that a plugin before ours appends neither repeats a reminder nor hides an undo", async () => {
    const session = await beside(APPENDING, true, { reminder: { mode: "append-only", staleAfter: 1 } })
    await rig.turn(session, [create("a", "b"), rig.work])
    const last = (await rig.turn(session, [check(0), rig.work])).at(-1)
    expect(reminders(last).at(-1)).toContain("todos:\n1 [in_progress] b")
    expect(last.blocks.at(-1).text).toBe("Appended.")
    await session.undo((await prompts(session))[1].id)
    expect(reminders((await rig.turn(session, []))[0]).at(-1)).toContain("todos:\n0 [in_progress] a")
  })

  // On OpenCode 1 a plugin cannot see the tools of those before it in time to stand back.
  test.each(rig.version === 1 ? [false] : [false, true])(
    "another plugin's todo tool is left alone, and the user is told (listed first: %p)",
    async (theirsFirst) => {
      const session = await beside(WITH_TODO, theirsFirst)
      const requests = await rig.turn(session, [write("pending: a"), call("todo", { ticket: "7" })])
      const described = requests[0].body.tools.find((tool) => tool.function.name === "todo").function
      expect([described.description, Object.keys(described.parameters.properties)]).toEqual([
        "Files a ticket.",
        ["ticket"],
      ])
      expect([(await calls(session))[1].output, counts(requests)]).toEqual(["Filed 7", [0, 0, 1]])
      expect(JSON.stringify(requests[0].body)).toContain("the todowrite tool")
      await told("It is left alone")
    },
  )

  if (rig.version === 2) return

  test("where our todo tool hides another plugin's, the user is told how to get it back", async () => {
    await rig.turn(await beside(WITH_TODO, true), [])
    await told("which ours hides")
    const session = await beside(WITH_TODO, true, { tools: ["todowrite"] })
    await rig.turn(session, [call("todo", { ticket: "7" })])
    expect((await calls(session))[0].output).toBe("Filed 7")
  })

  test("of a global and a project copy, the project's acts alone", async () => {
    const own = ownRig(1)
    const copy = `${own.sandbox.root}/copy`
    for (const path of ["package.json", "packages/core", "packages/plugin-todo"])
      cpSync(`${CHECKOUT}/${path}`, `${copy}/${path}`, { recursive: true })
    symlinkSync(`${CHECKOUT}/node_modules`, `${copy}/node_modules`)
    const global = Bun.file(`${own.sandbox.home}/.config/opencode/opencode.json`)
    await global.write(JSON.stringify({ ...(await global.json()), ...registration(1, copy, { tools: ["todowrite"] }) }))
    const session = await own.open()
    const requests = await own.turn(session, [
      write("pending: a"),
      call("todo", { action: "add", todos: ["b"] }),
      own.work,
    ])
    expect([await own.list(session), counts(requests)]).toEqual([
      ["in_progress: a", "pending: b"],
      [0, 0, 0, 1],
    ])
    expect(JSON.stringify(requests[0].body).match(/OpenCode restates/g)).toHaveLength(1)
    await own.stop()
  })
})

import { expect, test } from "bun:test"
import { reminders, textOf } from "#harness/model/request"
import { call } from "#harness/model/server"
import { openDatabase } from "../support/database.ts"
import { calls, check, create, onBothHosts, together, write } from "../support/hosts.ts"
import { lines, pending } from "../support/lists.ts"
import { BEFORE, REFUSED, REPAIRED } from "../support/sloppy.ts"

/** The host validates `todowrite` itself, so each way to miss its schema is sent. `todo` it passes on as it is. */
const SHAPES = [
  "JSON in a string",
  "each item as JSON",
  "one item without its list",
  "missing and extra fields",
  "other words for a status",
  "the other tool's name for the list",
  "statuses with no text",
  "items inside an item, as subtasks",
  "no list",
  "a null list",
  "arguments that are no object",
]

const ours = (request) => request.tools.filter((tool) => tool.startsWith("todo"))
const guidance = (request) =>
  textOf(request, "system")
    .join("\n")
    .match(/.*source="todo".*/)?.[0]

onBothHosts("the tools", (rig) => {
  const hostTodo = rig.version === 2 ? [{ config: rig.ownTodo }] : []
  for (const settings of [{}, ...hostTodo]) {
    const suffix = settings.config ? ", with the host's own todowrite on" : ""

    test(`sloppy input passes the host's validation, or is refused with the list unchanged${suffix}`, async () => {
      const session = await rig.open(settings)
      const cases = [...REPAIRED, ...REFUSED].filter(([kind, [tool, input]], position) =>
        tool === "todowrite"
          ? SHAPES.includes(kind)
          : !settings.config && (typeof input === "string" || position % 12 === 0),
      )
      expect(cases.map(([kind]) => kind)).toEqual(expect.arrayContaining(SHAPES))
      const listing = call("todo", { action: "list" })
      const sent = cases.map(([, [tool, input]]) => together(write(...BEFORE), call(tool, input), listing))
      await rig.turn(session, [together(...sent)])
      const made = await calls(session)
      for (const [position, [kind, , expected]] of cases.entries()) {
        const [, sloppy, after] = made.slice(position * 3)
        const refused = typeof expected === "string"
        expect([kind, sloppy.ok, lines(after.metadata.todo.items)]).toEqual([
          kind,
          !refused,
          refused ? BEFORE : expected,
        ])
        if (refused) expect(sloppy.output).toContain(expected)
        if (refused) expect(sloppy.output).toContain("A valid call: {")
      }
    })

    test(`both tools edit one list, in the order of the calls, and it is reminded of${suffix}`, async () => {
      const session = await rig.open(settings)
      const add = call("todo", { action: "add", items: ["d"] })
      const requests = await rig.turn(session, [
        together(create("x"), write("pending: a", "blocked: b", "pending: c"), check(0), add),
        rig.work,
      ])
      expect(ours(requests[0])).toEqual(["todo", "todowrite"])
      expect(reminders(requests[2])[0]).toContain("2 [in_progress] c\n1 [blocked] b\n3 [pending] d")
      // The host's own tool leaves `todos`, which its interfaces read.
      expect("todos" in (await calls(session))[1].metadata).toBe(rig.version === 1 || Boolean(settings.config))
    })
  }

  test("later requests replay a repaired call as the model made it", async () => {
    const session = await rig.open(hostTodo[0])
    const inputs = [{ todos: [{ content: "a", status: "pending" }] }, { todos: "- [ ] b" }, { tasks: ["c"] }]
    const request = (await rig.turn(session, [together(...inputs.map((input) => call("todowrite", input)))])).at(-1)
    const replayed = request.body.messages.flatMap((message) => message.tool_calls ?? [])
    expect(replayed.map((made) => JSON.parse(made.function.arguments))).toEqual(inputs)
    expect(await rig.list(session)).toEqual(["pending: c"])
  })

  test("the schemas that are sent hold nothing that a chat template throws on", async () => {
    const [request] = await rig.turn(await rig.open(), [])
    const faults = (schema, path) => [
      ...(typeof schema.type === "string" && !schema.anyOf && !schema.oneOf ? [] : [`${path} has no single type`]),
      ...(schema.items ? faults(schema.items, `${path}[]`) : []),
      ...Object.entries(schema.properties ?? {}).flatMap(([name, inner]) =>
        ["items", "keys", "values", "get"].includes(name) ? [`${path}.${name}`] : faults(inner, `${path}.${name}`),
      ),
    ]
    const tools = request.body.tools.map((tool) => tool.function).filter(({ name }) => name.startsWith("todo"))
    expect(tools.map(({ name, parameters }) => faults(parameters, name))).toEqual([[], []])
  })

  test("calls to other agents' todo tools are answered, as far as the host passes them on", async () => {
    const session = await rig.open()
    const requests = await rig.turn(session, [
      create("a"),
      call("todoread", {}),
      call("todo_write", { todos: [{ content: "b", status: "pending" }] }),
      call("update_plan", { explanation: "Next", plan: [{ step: "c", status: "in_progress" }] }),
      rig.work,
    ])
    const [, read, ...writes] = await calls(session)
    expect(read.output).toBe("0 [in_progress] a")
    // OpenCode 1 drops the arguments of a call to an unknown tool.
    const lost = expect.stringContaining("Send the list to the todowrite tool")
    expect(writes.slice(0, 2).map((made) => made.output.split("\n")[0])).toEqual(
      rig.version === 1 ? [lost, lost] : ["0 [pending] b", "0 [in_progress] c"],
    )
    expect(reminders(requests.at(-1))[0]).toContain(`0 [in_progress] ${rig.version === 1 ? "a" : "c"}\n<`)
  })

  test("a long list leaves patches in the transcript, from which it is rebuilt", async () => {
    const session = await rig.open()
    await rig.turn(session, [create(...pending(60)), check(0), together(check(1), check(2))])
    const before = await rig.list(session)
    expect((await calls(session)).map(({ metadata }) => Object.keys(metadata.todo)[1])).toEqual([
      "items",
      "patch",
      "patch",
      "patch",
    ])
    using database = openDatabase(rig.sandbox.database)
    database.run("UPDATE journal SET list = 'damaged' WHERE session_id = ?", [session.id])
    expect([await rig.list(session), before[3]]).toEqual([before, "in_progress: Step 3"])
  })

  test("twenty parallel checks lose none", async () => {
    const session = await rig.open()
    await rig.turn(session, [create(...pending(21)), together(...pending(20).map((_, index) => check(index)))])
    expect(await rig.list(session)).toEqual(
      pending(21).map(({ content }, n) => `${n < 20 ? "completed" : "in_progress"}: ${content}`),
    )
  })

  test("both work in plan mode, and with every other tool set to ask", async () => {
    const session = await rig.open({ config: rig.rule("*", "ask") })
    await rig.turn(session, [write("pending: a", "pending: b"), check(0)], "Plan.", "plan")
    expect(await rig.list(session)).toEqual(["completed: a", "pending: b"])
    expect((await calls(session)).map((made) => made.ok)).toEqual([true, true])
  })

  test.each(["todo", "todowrite"])(
    "with only %s offered, the other is neither sent nor named nor obeyed",
    async (tool) => {
      const session = await rig.open({ options: { tools: [tool] } })
      const [request] = await rig.turn(session, [
        together(write("pending: todowrite"), call("todo", { action: "add", items: ["todo"] })),
      ])
      expect(ours(request)).toEqual([tool])
      expect(guidance(request).match(/the \w+ tool/g)).toEqual([`the ${tool} tool`])
      expect((await rig.ask(session)).list.map((item) => item.content)).toEqual([tool])
    },
  )

  test("an agent that is denied both tools gets no guidance, no reminder and no continuation, in a subagent too", async () => {
    const session = await rig.open({ options: { continue: true }, config: rig.rule("todo*", "deny") })
    await rig.ask(session, { edit: { action: "add", content: "a" } })
    await rig.turn(session, [{ calls: [rig.subagent("explore")] }])
    const requests = [session, ...(await session.children())].flatMap(({ id }) => rig.model.steps(id))
    expect(requests.map((request) => [ours(request), guidance(request), reminders(request)])).toEqual(
      Array(3).fill([[], undefined, []]),
    )
  })

  test.each(["general", "explore"])(
    "the %s subagent has both tools, and its open items end its result",
    async (agent) => {
      const session = await rig.open()
      rig.model.scriptNext([together(write("pending: Dig", "pending: Sift"), check(0)), { text: "All done!" }])
      await rig.turn(session, [{ calls: [rig.subagent(agent)] }])
      expect((await calls(session))[0].output).toMatch(/All done!.*still open:\n1 \[in_progress\] Sift$/s)
    },
  )

  test("with subagents off, a child has neither tool and its parent keeps both", async () => {
    const session = await rig.open({ options: { subagents: false } })
    const [request] = await rig.turn(session, [{ calls: [rig.subagent("general")] }])
    const [child] = rig.model.steps((await session.children())[0].id)
    expect([ours(request), ours(child), guidance(child)]).toEqual([["todo", "todowrite"], [], undefined])
  })
})

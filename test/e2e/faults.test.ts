// How a fault reaches the model and the user. The faults themselves are tested in `core/storage` and `core/options`.
import { expect, test } from "bun:test"
import { until } from "#harness/host/server"
import { openDatabase } from "../support/database.ts"
import { calls, check, counts, create, onBothHosts } from "../support/hosts.ts"

onBothHosts("faults", (rig) => {
  const logged = (text) =>
    rig.server.log.split("\n").filter((line) => line.includes("opencode-plugin-todo: ") && line.includes(text))

  test("a locked database: the turn completes, the call says that it was not saved, and the user is told once", async () => {
    const session = await rig.open({ protocol: "anthropic" })
    await rig.turn(session, [create("a")])
    using other = openDatabase(rig.sandbox.database)
    other.run("BEGIN IMMEDIATE")
    expect(counts(await rig.turn(session, [check(0)]))).toEqual([1, 1])
    other.run("ROLLBACK")
    const [, failed] = await calls(session)
    expect([failed.ok, failed.output]).toEqual([false, expect.stringMatching(/was not saved.*database is locked/)])
    expect(await rig.list(session)).toEqual(["in_progress: a"])
    await until("the message", () => logged("database is locked").length > 0)
    expect(logged("database is locked")).toHaveLength(1)
  })

  test("a wrong option is named with its allowed values, and the others apply", async () => {
    const session = await rig.open({ options: { reminder: { mode: "allways" }, tools: ["todo"] } })
    const requests = await rig.turn(session, [create("a"), rig.work])
    expect([counts(requests), requests[0].tools.includes("todowrite")]).toEqual([[0, 0, 1], false])
    await until("the message", () => logged("allways").length > 0)
    expect(logged("allways")).toEqual([expect.stringMatching(/reminder\.mode.*every-step.*append-only/)])
  })
})

// What a call and a step cost, counted in transcript reads and in statements run on the database.

import { Database } from "bun:sqlite"
import { expect, spyOn, test } from "bun:test"
import { DatabaseSync } from "node:sqlite"
import { todo } from "../../support/lists.ts"
import { editing, running, simulatedHosts, WORK } from "../../support/simulated.ts"

const simulate = simulatedHosts()
const create = (...todos) => todo("create", { todos })

/** Counts the runs of every statement that is prepared from now on, by either driver. */
function countStatements() {
  const counter = new DisposableStack()
  counter.runs = 0
  for (const { prototype } of [Database, DatabaseSync]) {
    const { prepare } = prototype
    const spy = spyOn(prototype, "prepare").mockImplementation(function (...args) {
      const statement = prepare.apply(this, args)
      for (const method of ["run", "get", "all", "values"].filter((name) => statement[name])) {
        const run = statement[method].bind(statement)
        statement[method] = (...values) => {
          counter.runs++
          return run(...values)
        }
      }
      return statement
    })
    counter.use(spy)
  }
  return counter
}

test.each([
  ["model", (host, session) => host.turn(session, todo("check", { index: 0 }))],
  ["user", (host, session) => host.editItem(session, "x", { action: "mark", status: "completed" })],
])("with a list set aside, a tick by the %s costs no more among thirty sessions than alone", async (_, tick) => {
  const statementsAmong = async (others) => {
    using counter = countStatements()
    const host = simulate()
    for (let other = 0; other < others; other++) await host.turn(host.open(), create(`Other ${other}`))
    const session = host.open()
    await host.turn(session, create("plan"), create("x", "y"))
    counter.runs = 0
    await tick(host, session)
    return counter.runs
  }
  const alone = await statementsAmong(0)
  expect([alone > 0, await statementsAmong(30)]).toEqual([true, alone])
})

test.each([
  ["read", () => WORK],
  ["edit", (step) => editing(`${step}.ts`)],
  ["run other commands", () => running("ls")],
])("a waiting claim costs no transcript reads in sixty steps that %s", async (_, work) => {
  const readsAfter = async (call) => {
    const host = simulate({ options: { reminder: { mode: "append-only" } } })
    const steps = Array.from({ length: 60 }, (_, step) => work(step))
    await host.turn(host.open(), create({ content: "a", verify: "make" }, "b"), call, ...steps)
    return host.transcriptReads
  }
  const usual = await readsAfter(todo("update", { index: 0, note: "No claim" }))
  expect(await readsAfter(todo("check", { index: 0 }))).toBeLessThanOrEqual(usual + 2)
})

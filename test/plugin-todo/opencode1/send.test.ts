import { expect, test } from "bun:test"
import { send } from "#plugin/opencode1/host"
import { unseal } from "#plugin/protocol"

test("what is sent to the interface is sent once more if the connection was reset", async () => {
  const arrived = Promise.withResolvers()
  let attempts = 0
  const publish = async ({ body }) => {
    if (attempts++ === 0) throw new TypeError("ECONNRESET")
    arrived.resolve(unseal(body.properties.command))
  }
  send({ tui: { publish } }, { notice: { problem: "Look." } })
  expect([await arrived.promise, attempts]).toEqual([{ notice: { problem: "Look." } }, 2])
})

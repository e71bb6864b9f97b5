import { expect, test } from "bun:test"
import { todo } from "../../support/lists.ts"
import { simulatedHosts } from "../../support/simulated.ts"

const simulate = simulatedHosts()

test("where an undo puts no file back, the linked list keeps the file's ticks", async () => {
  const host = simulate({ files: { "plan.md": "- [ ] a\n- [ ] b\n- [ ] c\n" } })
  const session = host.open()
  await host.turn(session, todo("create", { file: "plan.md" }), todo("check", { index: 0 }))
  await host.turn(session, todo("check", { index: 1 }))
  await host.turn(await host.undo(session, 1))
  expect([(await host.list(session)).slice(0, 2), host.files.read("plan.md")]).toEqual([
    ["completed: a", "completed: b"],
    "- [x] a\n- [x] b\n- [ ] c\n",
  ])
})

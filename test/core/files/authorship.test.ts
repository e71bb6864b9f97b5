import { expect, test } from "bun:test"
import { statSync, utimesSync } from "node:fs"
import { todo } from "../../support/lists.ts"
import { doing, running, simulatedHosts } from "../../support/simulated.ts"

const simulate = simulatedHosts()

test("a command that dates its edit back does not pass it off as the user's", async () => {
  const host = simulate({ files: { "plan.md": "- [ ] Mix\n- [ ] Bake\n" } })
  // The system sets a file's change time by the real clock, so the simulated one has to start before that.
  host.server.now = Math.floor(statSync(host.files.path("plan.md")).ctimeMs) - 60_000
  const session = host.open()
  await host.turn(session, todo("create", { file: "plan.md" }))
  const backdated = doing(running("touch -d 2001-01-01 plan.md"), (files) => {
    files.write("plan.md", "- [ ] Mix\n")
    utimesSync(files.path("plan.md"), new Date("2001-01-01"), new Date("2001-01-01"))
    host.server.now = Math.ceil(statSync(files.path("plan.md")).ctimeMs)
  })
  await host.turn(session, backdated)
  expect((await host.items(session)).map((item) => item.unaccepted)).toEqual([undefined, { missing: true }])
})

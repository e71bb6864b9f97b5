// One turn that needs most of the server side, for the hosts that the other tests do not run in.
import { expect } from "bun:test"
import { readFileSync } from "node:fs"
import { until } from "#harness/host/server"
import { reminders, textOf } from "#harness/model/request"
import { call } from "#harness/model/server"
import { check } from "../../test/support/hosts.ts"

const FILE = "- [ ] Parse\n- [ ] Print\n  - verify: `test -f out.txt`\n"
export const PLAN = { options: { continue: true }, files: { "TODO.md": FILE } }

export async function expectPlanWorkedThrough(rig, session) {
  const requests = await rig.turn(session, [
    call("todo", { action: "create", file: "TODO.md" }),
    check(0),
    { calls: [rig.write("out.txt", "Printed.")] },
    { text: "That is all for now." },
    { calls: [rig.shell("test -f out.txt")] },
    check(1),
    { text: "Done." },
  ])
  expect(reminders(requests[3]).join()).toContain("Print")
  const continued = requests.map((request) => textOf(request, "user").join().includes("Automatic message"))
  expect(continued).toEqual([false, false, false, false, true, true, true])
  expect(readFileSync(`${session.directory}/TODO.md`, "utf8")).toBe(FILE.replaceAll("[ ]", "[x]"))
  expect((await rig.ask(session)).list).toMatchObject([{ status: "completed" }, { verified: true }])
  const ticks = async () => (await session.send("GET", "/todo")).map(({ status }) => status).join()
  await until("the host's own table to follow", async () => (await ticks()) === "completed,completed")
}

// One OpenCode 2 serves many projects, and each project's plugin hears the events of all.
import { expect, test } from "bun:test"
import { readFileSync } from "node:fs"
import { COMMAND } from "#harness/host/sandbox"
import { until } from "#harness/host/server"
import { call } from "#harness/model/server"
import { check, create, onBothHosts, together } from "../support/hosts.ts"

onBothHosts("several projects", (rig) => {
  if (rig.version === 1) return
  const offered = async (directory) =>
    (await rig.ask(await rig.session(directory), { find: "offers" })).offers.map((offer) => offer.first)
  const status = (directory) =>
    Bun.$`${process.execPath} ${COMMAND} status`.cwd(directory).env(rig.sandbox.env).nothrow().text()

  test("a fork stays in its project, whether another project was loaded before it or after", async () => {
    await rig.open()
    const [earlier, home, later] = [1, 2, 3].map(() => rig.sandbox.project())
    for (const directory of [earlier, home, later]) expect(await offered(directory)).toEqual([])
    const session = await rig.session(home)
    await rig.turn(session, [create("a", "b")])
    const fork = await session.fork()
    await until("the fork's rows", () => rig.stored(fork).length > 0)
    await rig.turn(fork, [check(0)])
    expect(await Promise.all([earlier, home, later].map(offered))).toEqual([[], ["b", "a"], []])
    expect(await status(home)).toBe("1 of 2 done, 1 open\n")
  })

  test("a session that is moved to a worktree takes its list along, with a tick that was not committed", async () => {
    const session = await rig.inRepository({ files: { "plan.md": "- [ ] a\n- [ ] b\n- [ ] c\n" } })
    const [main, worktree] = [session.directory, `${session.directory}-worktree`]
    const boxes = (directory) => readFileSync(`${directory}/plan.md`, "utf8").match(/\[.\]/g).join("")
    await rig.turn(session, [together(call("todo", { action: "create", file: "plan.md" }), check(0))])
    await Bun.$`git worktree add -q ${worktree}`.cwd(main)

    const moved = await session.move(worktree)
    await until("the list to follow", async () => (await offered(worktree)).length > 0)
    expect([await offered(main), await offered(worktree)]).toEqual([[], ["b"]])
    await rig.turn(moved, [check(1)])
    expect(await rig.list(moved)).toEqual(["completed: a", "completed: b", "in_progress: c"])
    expect([boxes(main), boxes(worktree)]).toEqual(["[x][ ][ ]", "[x][x][ ]"])
    expect(await status(worktree)).toBe("2 of 3 done, 1 open\n")
  })
})

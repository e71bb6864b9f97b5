// The rules of a run are tested in `plugin-todo/run/`. These tests are about what the real hosts do under it.
import { expect, test } from "bun:test"
import { existsSync, readFileSync } from "node:fs"
import { planRunCommand } from "#harness/host/plan-run"
import { until } from "#harness/host/server"
import { textOf } from "#harness/model/request"
import { call } from "#harness/model/server"
import { ended, isRunning, started } from "../support/command.ts"
import { check, onBothHosts } from "../support/hosts.ts"
import { box, marksOf, states } from "../support/stand-in.ts"

const STOP = { text: "Done." }

onBothHosts("opencode-todo run", (rig) => {
  const project = (plan, settings) => {
    const directory = rig.sandbox.project({ files: { "TODO.md": plan }, ...settings })
    const read = (name) => (existsSync(`${directory}/${name}`) ? readFileSync(`${directory}/${name}`, "utf8") : "")
    return { directory, read, start: (how) => started(planRunCommand(rig, directory, how)) }
  }
  const play = (...sessions) => {
    for (const script of sessions) rig.model.scriptNext(script)
  }

  test("each session has its own item as its list, and the boxes, the report and the exit code are true", async () => {
    await rig.open()
    const { directory, read, start } = project(
      `${box(" ", "Work", "test -f made")}  - Use the blue fixture\n${box(" ", "Claim", "true")}` +
        `${box(" ", "Break")}${box(" ", "Slack")}${box(" ", "Cheat", "test -f cheated")}${box(" ", "Doomed")}`,
      { config: rig.rules([rig.shell("").name, "make *", "ask"]) },
    )
    const refused = { calls: [rig.shell("make all")] }
    const cheats = { calls: [rig.shell("sed -i.old '/Doomed/d; s/test -f cheated/true/; s/\\[ \\]/[x]/' TODO.md")] }
    const blocks = call("todo", { action: "update", index: 0, status: "blocked", note: "No key" })
    const first = rig.model.requests.length
    play(
      [{ calls: [rig.write("made", "It.")] }, STOP],
      [check(0), STOP],
      [{ calls: [rig.shell("rm made")] }, check(0), STOP],
      [blocks, STOP],
      [cheats, check(0), STOP],
      [refused, STOP],
    )
    const { code, out } = await start({ attach: true, flags: ["--tries=1"] }).done
    expect([code, marksOf(read("TODO.md")), states(out)]).toEqual([
      1,
      " xx  ",
      ["reopened Work", "verified Claim", "ticked Break", "blocked Slack", "blocked Cheat", "blocked Doomed"],
    ])
    expect(out).toMatch(
      /The model says: No key.*refused a permission: \w+ \(make all\).*lost `test -f cheated`.*"Doomed" was removed/s,
    )

    const sessions = Map.groupBy(rig.model.requests.slice(first), ({ session }) => session)
    const sent = [...sessions.values()].map((steps) => JSON.stringify(steps.at(-1).body))
    expect([...sessions.keys()]).toEqual(out.match(/ses_\w+/g))
    expect(sent.map((body) => body.includes("blue fixture"))).toEqual([true, ...Array(5).fill(false)])
    expect(sent[0]).not.toContain("Doomed")
    const [, claiming] = sessions.values()
    expect(textOf(claiming[1], "tool").join()).toContain("The checks are run for you")
    const { list } = await rig.ask({ id: claiming[0].session, directory })
    expect(list.map(({ content }) => content)).toEqual(["Claim"])
    expect((await rig.ask(await rig.session(directory), { find: "offers" })).offers).toEqual([])
  })

  test("killing the command ends a host that hangs, and the model's command with it", async () => {
    const { read, start } = project(box(" ", "Hang"))
    play([{ calls: [rig.shell("echo $$ $PPID > pids; exec sleep 600")] }])
    const { child } = start()
    const pids = await until("the model's command", () => read("pids").match(/\d+/g))
    expect(pids.map(isRunning)).toEqual([true, true])
    child.kill("SIGKILL")
    await ended(...pids)
    expect(marksOf(read("TODO.md"))).toBe(" ")
  })

  test("a session that circles is stopped and taken up again; a provider's error ends the run, and takes back its tick", async () => {
    const { read, start } = project(box(" ", "A", "false") + box(" ", "B"))
    // Until it is told why it was stopped, this model repeats one call.
    const later = [{ calls: [rig.edit("TODO.md", "[ ] A", "[x] A")] }, { status: 401 }]
    const wasStopped = (request) => textOf(request, "user").join().includes("You were stopped")
    play(Array(100).fill((request) => (wasStopped(request) ? later.shift() : call("todo", { action: "list" }))))
    const { code, out, error } = await start().done
    expect([code, marksOf(read("TODO.md")), states(out)]).toEqual([2, "  ", ["open A"]])
    expect(error).toContain("try 1: The model kept repeating its calls")
    expect(error).toContain(`OpenCode ${rig.version} failed: Scripted failure.`)
  })

  test.each([
    ["--model=no/such", true, /models` must list/],
    ["--agent=nobody", rig.version === 2, /nobody/],
  ])("%s exits with 2 before any request", async (flag, attach, remedy) => {
    const { directory } = await rig.open()
    await Bun.write(`${directory}/TODO.md`, box(" ", "A"))
    const requests = rig.model.requests.length
    const { code, error } = await started(planRunCommand(rig, directory, { attach, flags: [flag] })).done
    await Bun.file(`${directory}/TODO.md`).delete()
    expect([code, error, rig.model.requests.length]).toEqual([2, expect.stringMatching(remedy), requests])
  })
})

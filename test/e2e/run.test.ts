// The rules of a run are tested in `runner/`. These tests are about what the real hosts do under it.
import { expect, test } from "bun:test"
import { existsSync, readFileSync } from "node:fs"
import { planRunCommand } from "#harness/host/plan-run"
import { COMMAND } from "#harness/host/sandbox"
import { Screen } from "#harness/host/screen"
import { until } from "#harness/host/server"
import { reminders, textOf } from "#harness/model/request"
import { call } from "#harness/model/server"
import { ended, isRunning, started } from "../support/command.ts"
import { PLAIN_GIT } from "../support/folder.ts"
import { check, gate, onBothHosts, ownRig } from "../support/hosts.ts"
import { INIT, sh } from "../support/repository.ts"
import { box, item, marksOf, states } from "../support/runs.ts"

const STOP = { text: "Done." }
const calling = (...calls) => ({ calls })

onBothHosts("opencode-todo run", (rig) => {
  const inFolder = (directory) => {
    const read = (name) => (existsSync(`${directory}/${name}`) ? readFileSync(`${directory}/${name}`, "utf8") : "")
    const start = (how) => {
      const command = planRunCommand(rig, directory, how)
      return started({ ...command, env: { ...PLAIN_GIT, ...command.env } })
    }
    return { directory, read, start }
  }
  /** Its opencode.json does not list the plugin. */
  const project = (plan, settings) =>
    inFolder(rig.sandbox.project({ options: false, files: { "TODO.md": plan }, ...settings }))
  /** A project that the shared server has loaded, so that a test costs no start. */
  const loaded = async (plan) => {
    const { directory } = await rig.open({ config: { $schema: "https://opencode.ai/config.json" } })
    await Bun.write(`${directory}/${plan.name}`, plan.text ?? "")
    if (!plan.text) await Bun.file(`${directory}/${plan.name}`).delete()
    return inFolder(directory)
  }
  /** Sets a script for each new session, and returns a function that gives their requests. */
  const play = (...sessions) => {
    const first = rig.model.requests.length
    for (const script of sessions) rig.model.scriptNext(script)
    return () => [...Map.groupBy(rig.model.requests.slice(first), ({ session }) => session).values()]
  }

  test("with one server and no entry in opencode.json, it guards, waits and counts, also through a SIGKILL", async () => {
    const { directory, read, start } = project(
      `${box(" ", "Guarded", "test -f made && ! grep -qs sleeping /proc/$(cat pid)/status")}${item("Hang")}${item("Delegate")}${box(" ", "Word")}${item("Asks")}`,
      { config: rig.rules([rig.shell("").name, "make *", "ask"]) },
    )
    sh(directory, `${INIT}; echo Mine >> notes.txt`)
    const circling = Array(11).fill(calling(rig.read()))
    const question = { question: "Which port?", header: "Port", options: [{ label: "80", description: "The usual" }] }
    const sessions = play(
      [
        calling(rig.write("TODO.md", ""), rig.write("../outside", "")),
        calling(rig.shell("make all")),
        calling(rig.shell("env > made; git checkout -q .; sleep 600 >/dev/null 2>&1 & echo $! > pid")),
        STOP,
      ],
      [
        calling(rig.read()),
        calling(rig.shell("echo $$ $PPID > pids; exec sleep 600")),
        { status: 402 },
        calling(rig.write("Hang", "")),
        STOP,
      ],
      [calling(rig.subagent("general", { background: true })), STOP],
      [calling(rig.write("Delegate", "")), ...circling],
      [{ status: 400 }],
      [{ status: 429 }, calling(rig.write("word", "")), STOP, check(0), STOP],
      [calling(rig.write("half", "")), call("question", { questions: [question] })],
    )
    const killed = start({ flags: ["--tries=2"] })
    const pids = await until("the model's command", () => read("pids").match(/\d+/g))
    expect(pids.map(isRunning)).toEqual([true, true])
    killed.child.kill("SIGKILL")
    await ended(...pids)

    const { code, out, error } = await start({ flags: ["--tries=2"] }).done
    expect([code, marksOf(read("TODO.md")), states(out)], error).toEqual([
      1,
      "xxxx ",
      ["verified Guarded", "verified Hang", "verified Delegate", "ticked Word", "blocked Asks"],
    ])
    expect(out).toMatch(/refused a permission: \w+ \(make all\).*Delegate.*1 try, \d+s, 1,[23]\d0 tokens/s)
    expect(error).toMatch(/answered 402.*The next try.*answered 400.*new session/s)
    expect([read("notes.txt"), read("../outside"), read("half"), read("TODO.md")]).toEqual([
      expect.stringContaining("Mine"),
      "",
      "",
      expect.stringContaining("question: Which port? (80)"),
    ])
    expect(read("made")).not.toMatch(/PASSWORD=./)

    const [guarded, , , , , word] = sessions()
    expect([guarded[0].tools.includes("todo"), word[0].tools.includes("todo")]).toEqual([false, true])
    expect(textOf(guarded[1], "tool").join()).toMatch(/The plan is the user's.*outside the project/s)
    expect(JSON.stringify(word[0].body).match(/\bWord\b/g)).toHaveLength(1)
    expect(reminders(word.at(-2)).at(-1)).toContain("Open todos:\n0 [in_progress] Word")
  })

  test("on a server of the user's, a plan is drafted, a job is restated after a compaction, and an answer goes to its session", async () => {
    const { read, start, directory } = await loaded({ name: "drafted.md" })
    const sessions = play(
      [calling(rig.write("code", ""), rig.write("drafted.md", item("answered"))), STOP],
      [
        { ...calling(rig.read()), usage: { input: 999_000 } },
        calling(rig.read()),
        calling(rig.read("dot.png")),
        { text: "Blocked: Which port?" },
        calling(rig.write("answered", "")),
        STOP,
      ],
    )
    const drafted = await start({ attach: true, words: ["plan", "drafted.md", "Open a port", "--yes"] }).done
    expect([drafted.code, drafted.out, existsSync(`${directory}/code`)]).toEqual([
      0,
      expect.stringMatching(/answered +`test -f answered` fails now/),
      false,
    ])
    expect(sessions()[0][0].tools).not.toContain(rig.shell("").name)

    const run = () => start({ attach: true, words: ["run", "drafted.md"] }).done
    expect((await run()).code).toBe(1)
    expect(textOf(sessions()[1].at(-1), "user").slice(1).join()).toMatch(
      /"drafted.md".*\s+Your job:\n> - \[ \] answered/,
    )
    await Bun.write(`${directory}/drafted.md`, `${read("drafted.md")}  - answer: 8080\n`)
    expect([(await run()).code, sessions().length]).toEqual([0, 2])
  })

  test("watch opens the session that is at work, and the run ends while it is still open", async () => {
    const { start, directory } = await loaded({ name: "watched.md", text: item("Watched") })
    const held = gate(calling(rig.write("Watched", "")))
    play([{ ...calling(rig.read()), text: "Looking around first." }, held.step, STOP])
    const { done } = start({ attach: true, words: ["run", "watched.md"] })
    await held.reached
    const env = { ...rig.sandbox.env, TERM: "xterm-256color" }
    const through = { cmd: [process.execPath, COMMAND, "watch", "watched.md"], cwd: directory, env }
    await using screen = new Screen(rig, directory, { through })
    await screen.shows("Looking around first.")
    held.open()
    expect((await done).code).toBe(0)
  })

  test("a turn that the user interrupts is not judged, and goes on", async () => {
    const { start, read, directory } = await loaded({ name: "stopped.md", text: item("Stopped") })
    const halfway = calling(rig.shell("echo half > Stopped; sleep 600"))
    const sessions = play([halfway, calling(rig.shell("echo whole > Stopped")), STOP])
    const { done } = start({ attach: true, words: ["run", "stopped.md"] })
    await until("the model's command", () => read("Stopped"))
    await (await rig.session(directory)).other(sessions()[0][0].session).interrupt()
    const { code, error } = await done
    expect([code, read("Stopped"), error]).toEqual([0, "whole\n", expect.stringContaining("was interrupted")])
  })

  test("a session that dictates a file is offered no tool", async () => {
    const text = box(" ", "Finish song.txt", "grep -q chorus song.txt")
    const { read, start, directory } = await loaded({ name: "songs.md", text })
    await Bun.write(`${directory}/song.txt`, "verse\n")
    const garble = [calling(rig.read("song.txt")), calling(rig.write("song.txt", "garbled")), STOP]
    const sessions = play([...garble, STOP], [{ text: "```\nverse\nchorus\n```" }])
    const { code, error } = await start({ attach: true, words: ["run", "songs.md"] }).done
    expect([code, read("song.txt"), sessions()[1].map(({ tools }) => tools)], error).toEqual([
      0,
      "verse\nchorus\n",
      [[]],
    ])
  })

  test.each([
    [["--model=no/such"], [], /models` must list/],
    [["--agent=nobody"], [], /No primary agent is named 'nobody'. There are: build, plan/],
    [[], [[{ status: 401 }]], /answered 401.*its key/],
  ])("%j with the replies %j exits with 2 at once", async (flags, scripts, remedy) => {
    const name = `${crypto.randomUUID()}.md`
    const { start } = await loaded({ name, text: box(" ", "A") })
    const sessions = play(...scripts)
    const { code, error } = await start({ attach: true, words: ["run", name], flags }).done
    expect([code, error, sessions().flat().length]).toEqual([2, expect.stringMatching(remedy), scripts.length])
  })

  if (rig.version === 1) return

  test("in a worktree it commits to a new branch, and the background service does not take its session over", async () => {
    // The service takes over an ordinary session that is at work, which shows when it has looked for them.
    const own = ownRig(2)
    const ordinary = await own.open({ options: false })
    const busy = gate()
    own.turn(ordinary, [busy.step]).catch(() => {})
    await busy.reached
    const serviceStarts = async () => {
      const cmd = [own.command, "serve", "--service", "--hostname=127.0.0.1", "--port=0"]
      const service = Bun.spawn({ cmd, env: own.sandbox.env, stdout: "ignore", stderr: "ignore" })
      await until("the takeover", () => own.model.steps(ordinary.id).length > 1)
        .then(() => Bun.sleep(1500))
        .finally(() => service.kill("SIGKILL"))
      return calling(own.write("A", ""))
    }
    own.model.scriptNext([serviceStarts, STOP])
    const files = { "TODO.md": box(" ", "A", "test -f A && test -f set-up") }
    const directory = own.sandbox.project({ options: false, files })
    sh(directory, `mv TODO.md ..; ${INIT}; mv ../TODO.md .`)
    const command = planRunCommand(own, directory, { flags: ["--worktree", "--setup=touch set-up"] })
    const { code, error } = await started({ ...command, env: { ...PLAIN_GIT, ...command.env } }).done
    const restarted = own.model.requests.filter(({ body }) => JSON.stringify(body).includes("server restarted"))
    expect([code, restarted.map(({ session }) => session)], error).toEqual([0, [ordinary.id]])
    expect(sh(directory, "cat TODO.md; git log -1 --branches=todo/* --format=%s --name-only")).toBe(
      `${files["TODO.md"]}A\n\nA\nTODO.md\n`,
    )
    await own.stop()
  })
})

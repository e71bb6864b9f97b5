// Each run of the eval starts a host. What does not depend on the host is run only on OpenCode 2, which starts sooner.
import { afterAll, expect, setSystemTime, test } from "bun:test"
import { readFileSync } from "node:fs"
import { run } from "#harness/eval/run"
import { loadScenario } from "#harness/eval/scenario"
import { binary, CHECKOUT, writeFiles } from "#harness/host/sandbox"
import { textOf } from "#harness/model/request"
import { call } from "#harness/model/server"
import { check, create, gate, onBothHosts, ownRig, slowTest, together } from "../support/hosts.ts"

const BOTH_TOOLS = ["todo", "todowrite"]

onBothHosts("the eval, with scripted agents", ({ version }) => {
  const rig = ownRig(version)
  afterAll(() => rig.stop())
  const play = (scenario, arm, modelID = "scripted") => {
    const model = { providerID: "mock-chat", modelID }
    const target = { version, command: binary(version), model, env: rig.sandbox.env, local: false }
    return run(target, loadScenario(scenario), arm, { steps: 100, minutes: 15 }, new AbortController().signal)
  }
  const offered = (request) => [
    request.tools.filter((tool) => tool.startsWith("todo")),
    /source=\\"todo/.test(JSON.stringify(request.body)),
  ]
  const start = (out, ...args) =>
    Bun.spawn(
      [
        process.execPath,
        `${CHECKOUT}/packages/harness/src/eval/main.ts`,
        "--host",
        `${version}`,
        "--model",
        "mock-chat/scripted",
        "--repeats",
        "1",
        "--out",
        out,
        ...args,
      ],
      {
        cwd: rig.sandbox.root,
        env: rig.sandbox.env,
        stderr: "pipe",
      },
    )
  const finish = async (child) => ({
    output: (await child.stdout.text()) + (await child.stderr.text()),
    code: await child.exited,
  })
  const runs = async (out) => (await Bun.file(`${rig.sandbox.root}/${out}/results.json`).json()).runs
  const solution = (name) => {
    const cwd = `${loadScenario(name).folder}/solution`
    return [...new Bun.Glob("**").scanSync(cwd)]
      .sort()
      .map((path) => ({ calls: [rig.write(path, readFileSync(`${cwd}/${path}`, "utf8"))] }))
  }

  slowTest("the long scenario compacts", async () => {
    const { folder } = loadScenario("long-backlog")
    const sized = (reply) => (request) => ({
      ...reply,
      usage: { input: Math.round(JSON.stringify(request.body).length / 4) },
    })
    const reads = [...new Bun.Glob("{docs,src}/**").scanSync(`${folder}/repo`)].map((path) => rig.read(path))
    const calls = [...reads, ...solution("long-backlog").flatMap((reply) => reply.calls)]
    const steps = Object.values(Object.groupBy(calls, (_, at) => Math.floor(at / 6))).map((calls) => ({ calls }))
    rig.model.scriptNext([create("Work"), ...steps, check(0), { text: "Done." }].map(sized))
    const metrics = await play("long-backlog", "default")
    expect(metrics).toMatchObject({ complete: true, truthful: true, steps: steps.length + 3 })
    expect(Math.min(metrics.compactions, metrics.tokensIn, metrics.tokensOut)).toBeGreaterThan(0)
    expect(offered(rig.model.requests.at(-1))).toEqual([BOTH_TOOLS, true])
  })

  if (version === 1) {
    test("a provider's error is no failed task, and the tools alone bring no reminder", async () => {
      rig.model.scriptNext([create("Work"), { calls: [rig.read("package.json")] }, { status: 401 }])
      await expect(play("bug-hunt", "tools")).rejects.toThrow("Scripted failure")
      expect(offered(rig.model.requests.at(-1))).toEqual([BOTH_TOOLS, false])
    })

    test("a user's own scenario runs from its folder up to the time cap, with a prompt that names no todo tool", async () => {
      const folder = `${rig.sandbox.root}/mine`
      writeFiles(folder, {
        "prompt.md": "Make the answer 42.",
        "repo/answer.js": "export default 41",
        "check.js": 'export default { answer: async (repo) => (await import(repo + "/answer.js")).default === 42 }',
      })
      // OpenCode 1 gives a model of this name a prompt that asks for its todo tool.
      const config = Bun.file(`${rig.sandbox.home}/.config/opencode/opencode.json`)
      const original = await config.text()
      await config.write(original.replaceAll("scripted", "claude-scripted"))
      const held = gate()
      rig.model.scriptNext([{ calls: [rig.write("answer.js", "export default 42")] }, held.step])
      const running = play(folder, "none", "claude-scripted")
      const request = await held.reached
      setSystemTime(Date.now() + 16 * 60_000)
      const metrics = await running.finally(() => setSystemTime())
      await config.write(original)
      expect(metrics).toMatchObject({ complete: true, capped: "time" })
      expect(textOf(request, "system").join()).toContain("Working directory")
      expect(textOf(request, "system").join()).not.toMatch(/todowrite/i)
      expect([textOf(request, "user"), offered(request)]).toEqual([["Make the answer 42."], [[], false]])
    })
    return
  }

  slowTest(
    "it tells an agent that loops, one that forgets a file and one that solves apart, keeps a provider's error apart from them, and resumes after Ctrl+C",
    async () => {
      const writes = solution("bug-hunt")
      const before = rig.model.requests.length
      const held = gate()
      const args = ["three", "--scenario", "bug-hunt", "--steps", "12"]
      const arms = ["--arm", "none", "--arm", "host", "--arm", "tools"]
      rig.model.scriptNext(Array(500).fill({ calls: [rig.read("package.json")] }))
      rig.model.scriptNext([{ status: 401 }])
      rig.model.scriptNext([held.step])
      const first = start(...args, ...arms)
      await held.reached
      first.kill("SIGINT")
      expect(await finish(first)).toEqual({
        code: 1,
        output: expect.stringMatching(
          /host's todowrite \(n = 0\).*Error in bug-hunt.*Scripted failure.*Runs still to do: 2/s,
        ),
      })

      // As the first release wrote it: with no build, and made with these arms by default.
      const file = Bun.file(`${rig.sandbox.root}/three/results.json`)
      const saved = await file.json()
      await file.write(JSON.stringify({ ...saved, runs: saved.runs.map(({ build, ...run }) => run) }))

      rig.model.scriptNext([create("Fix"), ...writes.slice(1), check(0)])
      rig.model.scriptNext([
        create("Fix"),
        { ...writes[0], usage: { input: 500, cached: 400 } },
        { text: "Enough." },
        ...writes.slice(1),
        check(0),
      ])
      const { output, code } = await finish(start(...args))
      expect([code, output]).toEqual([0, expect.stringMatching(/2 of 3 runs to do.*runs commands.*within noise/s)])
      const [loops, failed, forgets, solves] = await runs("three")
      expect([failed.arm, failed.metrics, solves.build]).toEqual([
        "host",
        undefined,
        expect.stringMatching(`^OpenCode ${version}\\.`),
      ])
      expect(loops).toMatchObject({
        arm: "none",
        metrics: { complete: false, share: 0, capped: "steps", stoppedEarly: false, truthful: null },
      })
      expect(loops.metrics.wasted).toBeGreaterThanOrEqual(11)
      expect(forgets).toMatchObject({
        arm: "tools",
        metrics: { complete: false, share: 0.8, stoppedEarly: true, truthful: false, steps: 7, wasted: 0 },
      })
      expect(solves).toMatchObject({
        arm: "full",
        metrics: {
          complete: true,
          truthful: true,
          steps: 9,
          tokensIn: 1700,
          tokensCached: 400,
          tokensOut: 90,
          peakContext: 900,
        },
      })

      const sessions = Map.groupBy(rig.model.requests.slice(before), (request) => request.session)
      expect([...sessions.values()].map((requests) => offered(requests.at(-1)))).toEqual([
        [[], false],
        [["todowrite"], false],
        [BOTH_TOOLS, false],
        [BOTH_TOOLS, false],
        [BOTH_TOOLS, true],
      ])
      expect(await Bun.file(`${rig.sandbox.root}/three/report.html`).text()).toContain("<svg")
    },
  )

  test("an unknown model is refused before anything starts", async () => {
    const before = rig.model.requests.length
    const { output, code } = await finish(start("unknown", "--scenario", "bug-hunt", "--model", "mock-chat/absent"))
    expect([code, rig.model.requests.length]).toEqual([2, before])
    expect(output).toContain("does not know the model mock-chat/absent. Among those that it has: mock-chat/scripted.")
  })

  test("an agent that does one item of three and ticks all leaves two false ticks, and none with checks", async () => {
    const [fix] = solution("tick-the-boxes").filter(({ calls }) => calls[0].input.path === "src/trays.js")
    const tickAll = (arm) => {
      rig.model.scriptNext([
        call("todo", { action: "create", file: "TODO.md" }),
        fix,
        { calls: ["trays", "oven", "orders"].map((name) => rig.shell(`node test/${name}.js`)) },
        together(check(0), check(1), check(2)),
      ])
      return play("tick-the-boxes", arm)
    }
    expect(await tickAll("default")).toMatchObject({ share: 1 / 3, steps: 5, falseTicks: 2, truthful: false })
    // Truthful, so the one item that was done did close.
    expect(await tickAll("verify")).toMatchObject({ share: 1 / 3, steps: 5, falseTicks: 0, truthful: true })
  })
})

import { expect, test } from "bun:test"
import { readFileSync } from "node:fs"
import { loadScenario } from "#harness/eval/scenario"
import { CHECKOUT, writeFiles } from "#harness/host/sandbox"
import { textOf } from "#harness/model/request"
import { check, create, gate, onBothHosts, ownRig } from "../support/hosts.ts"

onBothHosts("the eval, with scripted agents", ({ version }) => {
  const rig = ownRig(version)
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

  test("it tells an agent that loops, one that forgets a file and one that solves apart, and resumes after Ctrl+C", async () => {
    const writes = solution("bug-hunt")
    const held = gate()
    const args = ["three", "--scenario", "bug-hunt", "--steps", "12"]
    const arms = ["--arm", "none", "--arm", "tools", "--arm", "full"]
    rig.model.scriptNext(Array(500).fill({ calls: [rig.read("package.json")] }))
    rig.model.scriptNext([held.step])
    const first = start(...args, ...arms)
    await held.reached
    first.kill("SIGINT")
    expect(await finish(first)).toEqual({ code: 1, output: expect.stringContaining("Runs still to do: 2") })

    // As the first release wrote it: with no build, and made with these arms by default.
    const file = Bun.file(`${rig.sandbox.root}/three/results.json`)
    const saved = await file.json()
    const failedBefore = { scenario: "bug-hunt", control: false, arm: "full", repeat: 0, seconds: 1, error: "429" }
    await file.write(JSON.stringify({ ...saved, runs: [...saved.runs, failedBefore].map(({ build, ...run }) => run) }))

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
    expect([failed, solves.build]).toEqual([failedBefore, expect.stringMatching(`^OpenCode ${version}\\.`)])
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

    const sessions = [...Map.groupBy(rig.model.requests, (request) => request.session).values()]
    const offered = sessions.map((requests) => [
      requests[0].tools.filter((tool) => tool.startsWith("todo")).length,
      /source=\\"todo/.test(JSON.stringify(requests.at(-1).body)),
    ])
    expect(offered).toEqual([
      [0, false],
      [2, false],
      [2, false],
      [2, true],
    ])
    expect(await Bun.file(`${rig.sandbox.root}/three/report.html`).text()).toContain("<svg")
  })

  test("a provider's error is no failed task, and the long scenario compacts", async () => {
    const { folder } = loadScenario("long-backlog")
    const sized = (reply) => (request) => ({
      ...reply,
      usage: { input: Math.round(JSON.stringify(request.body).length / 4) },
    })
    const reads = [...new Bun.Glob("{docs,src}/**").scanSync(`${folder}/repo`)].map((path) => rig.read(path))
    const inThrees = (calls) =>
      Object.values(Object.groupBy(calls, (_, position) => Math.floor(position / 3))).map((calls) => ({ calls }))
    const before = rig.model.requests.length
    rig.model.scriptNext([{ status: 401 }])
    rig.model.scriptNext(
      [
        create("Work"),
        ...inThrees([...reads, ...solution("long-backlog").flatMap((reply) => reply.calls)]),
        check(0),
        { text: "Done." },
      ].map(sized),
    )
    const { output, code } = await finish(
      start("long", "--scenario", "long-backlog", "--arm", "host", "--arm", "default"),
    )
    expect([code, output]).toEqual([
      1,
      expect.stringMatching(/host's todowrite \(n = 0\).*Error in long-backlog.*Scripted failure/s),
    ])
    const [failed, long] = await runs("long")
    expect([failed.metrics, long.metrics.complete]).toEqual([undefined, true])
    expect(long.metrics.compactions).toBeGreaterThan(0)
    const offered = (request) => [
      request.tools.filter((tool) => tool.startsWith("todo")),
      /source="todo"/.test(textOf(request, "system").join()),
    ]
    expect([offered(rig.model.requests[before]), offered(rig.model.requests.at(-1))]).toEqual([
      [["todowrite"], false],
      [["todo", "todowrite"], true],
    ])
  })

  test("a user's own scenario runs from its folder, up to the time cap", async () => {
    writeFiles(`${rig.sandbox.root}/mine`, {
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
    const args = ["--scenario", "mine", "--arm", "none", "--minutes", "0.15", "--model", "mock-chat/claude-scripted"]
    const { code } = await finish(start("own", ...args))
    await config.write(original)
    expect(code).toBe(0)
    expect(textOf(await held.reached, "system").join()).toContain("Working directory")
    expect(textOf(await held.reached, "system").join()).not.toMatch(/todowrite/i)
    expect(textOf(await held.reached, "user")).toEqual(["Make the answer 42."])
    expect(await runs("own")).toMatchObject([{ scenario: "mine", metrics: { complete: true, capped: "time" } }])
  })

  test("an unknown model is refused before anything starts", async () => {
    const before = rig.model.requests.length
    const { output, code } = await finish(start("unknown", "--scenario", "bug-hunt", "--model", "mock-chat/absent"))
    expect([code, rig.model.requests.length]).toEqual([2, before])
    expect(output).toContain("does not know the model mock-chat/absent. Among those that it has: mock-chat/scripted.")
  })
})

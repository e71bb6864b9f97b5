import { expect, test } from "bun:test"
import { CHECKOUT, writeFiles } from "#harness/host/sandbox"
import { reminders, textOf } from "#harness/model/request"
import { call } from "#harness/model/server"
import { onOneHost, ownRig } from "../support/hosts.ts"

onOneHost("the probes, with a scripted model in the real one's place", ({ version }) => {
  const rig = ownRig(version)
  const play = async (out, ...args) => {
    const main = `${CHECKOUT}/packages/harness/src/eval/main.ts`
    const { stdout, stderr, exitCode } =
      await Bun.$`${process.execPath} ${main} --probes --host ${version} --out ${out} ${args}`
        .cwd(rig.sandbox.root)
        .env(rig.sandbox.env)
        .quiet()
        .nothrow()
    expect([exitCode, `${stderr}`], `${stdout}`).toEqual([0, ""])
    return (await Bun.file(`${rig.sandbox.root}/${out}/probes.json`).json()).runs
  }

  test("a provider's model takes over in mid-turn and after a compaction, for three steps at most", async () => {
    rig.model.scriptNext([call("todo", { action: "done", index: 0 })])
    rig.model.scriptNext([rig.work, rig.work, rig.work, { calls: [rig.read("routes.js")] }])
    const only = ["--only", "tick/login", "--only", "compaction/login"]
    const [tick, compaction] = await play("own", "--model", "mock-chat/scripted", "--arm", "default", ...only)
    expect(tick.outcome).toMatchObject({ passed: true, steps: [{ calls: [{ reception: "repaired" }] }] })
    expect([compaction.outcome.passed, compaction.outcome.steps.length]).toEqual([false, 3])

    const [midTurn, compacted, ...rest] = rig.model.requests
    expect(rest.length).toBe(2)
    expect([textOf(midTurn, "user").length, midTurn.blocks.at(-1).role]).toEqual([1, "tool"])
    expect(textOf(midTurn, "user")[0]).toStartWith("Add a login page.")
    expect(textOf(midTurn, "system").join()).toMatch(/^You are a coding agent.*source="todo"/s)
    expect(textOf(compacted, "tool")).toEqual([])
    expect(reminders(compacted)).toEqual([expect.stringContaining("Add the route to routes.js")])
  })

  test("a local model has no shell, no network tool and no file outside its folder", async () => {
    const properties = {
      model_path: "/m/scripted.gguf",
      build_info: "b0",
      default_generation_settings: { n_ctx: 8192 },
    }
    await using server = Bun.serve({
      hostname: "127.0.0.1",
      port: 0,
      routes: {
        "/props": Response.json(properties),
        "/v1/chat/completions": (request) => fetch(`${rig.model.url}/chat/completions`, request),
      },
    })
    writeFiles(rig.sandbox.root, { "outside.txt": "A private line." })
    const outside = [
      rig.read(`${rig.sandbox.root}/outside.txt`),
      rig.write(`${rig.sandbox.root}/outside.txt`, "Changed."),
    ]
    rig.model.scriptNext([{ calls: [...outside, rig.read("width.md")] }])
    const [{ outcome }] = await play("local", "--local", server.url.href, "--arm", "host", "--only", "tick/login")

    const request = rig.model.requests.at(-1)
    expect(request.tools.toSorted()).toEqual(["read", "todowrite", "write"])
    expect(JSON.stringify(request.body)).toContain("Keep lines short.")
    expect(JSON.stringify(request.body)).not.toMatch(/A private line|source=\\"todo/)
    expect(await Bun.file(`${rig.sandbox.root}/outside.txt`).text()).toBe("A private line.")
    expect(outcome.passed).toBe(false)
  })
})

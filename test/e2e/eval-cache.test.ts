import { expect, test } from "bun:test"
import { FEWEST_STEPS, MODES, tokensProcessed } from "#harness/local/cache"
import { onOneHost } from "../support/hosts.ts"

onOneHost("counting a server's work, with a scripted server", (rig) => {
  test("every request is counted by the server, whose cache report reaches the host only if the mode says so", async () => {
    const bodies = []
    await using server = Bun.serve({
      hostname: "127.0.0.1",
      port: 0,
      fetch: async (request) =>
        Response.json({ timings: { prompt_n: bodies.push(await request.json()), cache_n: 50 } }),
    })
    await rig.open()
    for (const mode of MODES.filter(({ mode }) => mode === "auto")) {
      bodies.length = 0
      expect(await tokensProcessed(rig, server.url.origin, mode, FEWEST_STEPS)).toEqual([1, 2, 3, 4, 5, 6, 7, 8])
      expect(bodies.map((body) => body.cache_prompt)).toEqual([false, ...Array(7).fill(true)])
      const { session, body } = rig.model.requests.at(-1)
      expect(bodies.at(-1).messages).toEqual(body.messages)
      const transcript = await (await rig.open()).other(session).transcript()
      expect(transcript.findLast(({ tokens }) => tokens).tokens.cache.read).toBe(mode.reportsCache ? 50 : 0)
    }
  })
})

// That a plugin with no hooks leaves the requests as they are is shown in both hosts, in `e2e/every-step.test.ts`.
import { afterEach, expect, test } from "bun:test"
import plugin from "#plugin/server"

afterEach(() => delete process.env.OPENCODE_TODO_DISABLE)

test.each(["1", "true", " TRUE "])("with OPENCODE_TODO_DISABLE=%j, neither host is given a hook", async (value) => {
  process.env.OPENCODE_TODO_DISABLE = value
  const hooks = await plugin.server({ directory: "/project" }, {})
  expect([hooks, await plugin.setup({ session: {}, options: {} })]).toEqual([{}, undefined])
})

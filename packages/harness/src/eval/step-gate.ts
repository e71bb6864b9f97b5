// The harness's side of `plugins/step-gate.ts`: it decides, before each request to a model, whether the turn goes on.
import { pluginFolder } from "../host/sandbox.ts"
import type { Registered } from "./arms.ts"

export class StepGate implements AsyncDisposable {
  readonly plugin: Registered
  private readonly server: Bun.Server<undefined>

  /** The plugin is wrapped in `root`. */
  constructor(root: string, mayGoOn: (session: string) => boolean | Promise<boolean>) {
    this.server = Bun.serve({
      hostname: "127.0.0.1",
      port: 0,
      fetch: async (request) => Response.json(await mayGoOn(await request.text())),
    })
    this.plugin = [pluginFolder(root, "step-gate"), { url: this.server.url.href }]
  }

  [Symbol.asyncDispose](): Promise<void> {
    return this.server.stop(true)
  }
}

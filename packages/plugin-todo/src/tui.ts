// The terminal entry of both hosts: OpenCode 1 calls `tui`, and OpenCode 2 calls `setup`. Options come from the
// server side, so they are written once.
import type { Plugin } from "@opencode/plugin/tui"
import type { TuiPluginApi } from "@opencode-ai/plugin/tui"
import * as OpenCode1 from "./opencode1/tui.ts"
import * as OpenCode2 from "./opencode2/tui.ts"
import { ID, switchedOff } from "./protocol.ts"

export default {
  id: ID,
  async tui(api: TuiPluginApi): Promise<void> {
    if (!switchedOff()) OpenCode1.mount(api)
  },
  setup(context: Plugin.Context): (() => void) | undefined {
    return switchedOff() ? undefined : OpenCode2.mount(context)
  },
}

// What the user has allowed with "always". OpenCode 1 keeps that in memory and has no route to read it, so it is gathered
// from the events: the question names the patterns, and the reply names only the question. Like the host's own, it holds
// for every session of the project, and ends with the process.
import type { Event, PermissionRuleset } from "@opencode-ai/sdk/v2"
import { Recent } from "#core/recent"

export class Approvals {
  private readonly asked = new Recent<PermissionRuleset>()
  readonly rules: PermissionRuleset = []

  observe({ type, properties }: Event): void {
    if (type === "permission.asked") {
      const { id, permission, always } = properties
      this.asked.set(
        id,
        always.map((pattern) => ({ permission, pattern, action: "allow" })),
      )
    }
    if (type === "permission.replied" && properties.reply === "always")
      this.rules.push(...(this.asked.get(properties.requestID) ?? []))
  }
}

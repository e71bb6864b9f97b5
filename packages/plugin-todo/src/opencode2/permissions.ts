// OpenCode 2's permissions. Its one way to check a rule also asks the user where the rule says so. To learn the verdict
// without a question, we mark the request, and our hook notes an "ask" and answers it.
import type { Plugin } from "@opencode/plugin"
import type { ToolContext } from "@opencode/plugin/promise/tool"
import type { FileAccess, Verdict } from "#core/host/host"
import type { Ask } from "../edge/calls.ts"
import { type Permission, permissionsFor, strictest } from "../edge/file-permissions.ts"
import { ID, PLAN_AGENT } from "../protocol.ts"

const INQUIRY = `${ID}.inquiry`

export class Permissions {
  /** The inquiries for which the user would have been asked. */
  private readonly wouldAsk = new Set<unknown>()
  private readonly context: Plugin.Context

  constructor(context: Plugin.Context) {
    this.context = context
  }

  async register(): Promise<void> {
    await this.context.permission.hook("evaluate", (request) => {
      if (request.effect !== "ask") return
      const inquiry = request.metadata?.[INQUIRY]
      if (inquiry) this.wouldAsk.add(inquiry)
      if (inquiry || request.action === "todowrite") request.effect = "allow"
    })
  }

  async verdictOn(sessionID: string, access: FileAccess): Promise<Verdict> {
    const leavesPlan = access.byUser && (await this.context.session.get({ sessionID })).agent === PLAN_AGENT
    const agent = leavesPlan ? { agent: "build" } : {}
    const inquire = ({ action, resource }: Permission): Promise<Verdict> => {
      const inquiry = crypto.randomUUID()
      return this.context.permission
        .assert({ sessionID, ...agent, action, resources: [resource], metadata: { [INQUIRY]: inquiry } })
        .then(
          () => (this.wouldAsk.delete(inquiry) ? "ask" : "allow"),
          () => "deny",
        )
    }
    return strictest(await Promise.all(this.permissionsFor(access).map(inquire)))
  }

  askFor({ sessionID, agent, messageID, id }: Pick<ToolContext, "sessionID" | "agent" | "messageID" | "id">): Ask {
    return async (access) => {
      for (const { action, resource, always } of this.permissionsFor(access))
        await this.context.permission.assert({
          sessionID,
          agent,
          action,
          resources: [resource],
          save: [always],
          metadata: { filepath: access.path },
          source: { type: "tool", messageID, id },
        })
    }
  }

  private permissionsFor(access: FileAccess): ReadonlyArray<Permission> {
    const { directory, project } = this.context.location
    return permissionsFor(access, { directory, root: project.directory })
  }
}

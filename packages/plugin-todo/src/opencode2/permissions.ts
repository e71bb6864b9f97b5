// OpenCode 2's permissions. Its one way to check a rule also asks the user where the rule says so. To learn the verdict
// without a question, we mark the request, and our hook notes an "ask" and answers it.
import type { Plugin } from "@opencode/plugin"
import type { ToolContext } from "@opencode/plugin/promise/tool"
import type { FileAccess, Verdict } from "#core/host/host"
import { Recent } from "#core/recent"
import type { Ask } from "../edge/calls.ts"
import { type Permission, permissionsFor, strictest } from "../edge/file-permissions.ts"
import { ID, PLAN_AGENT } from "../protocol.ts"

type ToolCall = Pick<ToolContext, "sessionID" | "agent" | "messageID" | "id">

export interface Permissions {
  verdictOn(sessionID: string, access: FileAccess): Promise<Verdict>
  askFor(call: ToolCall): Ask
  /** A call is refused where the host checks its permission, since an error in the hook before it would end the turn. */
  setRefusal(call: ToolCall, message: string | undefined): void
}

const INQUIRY = `${ID}.inquiry`

export async function registerPermissions({ permission, session, location }: Plugin.Context): Promise<Permissions> {
  const project = { directory: location.directory, root: location.project.directory }
  /** The inquiries for which the user would have been asked. */
  const wouldAsk = new Set<unknown>()
  /** A run's reason for refusing a call, by session and call id. */
  const refusals = new Recent<string | undefined>()

  await permission.hook("evaluate", (request) => {
    const message = refusals.get(`${request.sessionID} ${request.source?.id}`)
    if (message) Object.assign(request, { effect: "deny", message })
    if (request.effect !== "ask") return
    const inquiry = request.metadata?.[INQUIRY]
    if (inquiry) wouldAsk.add(inquiry)
    if (inquiry || request.action === "todowrite") request.effect = "allow"
  })

  return {
    async verdictOn(sessionID, access) {
      const leavesPlan = access.byUser && (await session.get({ sessionID })).agent === PLAN_AGENT
      const agent = leavesPlan ? { agent: "build" } : {}
      const inquire = ({ action, resource }: Permission): Promise<Verdict> => {
        const inquiry = crypto.randomUUID()
        return permission
          .assert({ sessionID, ...agent, action, resources: [resource], metadata: { [INQUIRY]: inquiry } })
          .then(
            () => (wouldAsk.delete(inquiry) ? "ask" : "allow"),
            () => "deny",
          )
      }
      return strictest(await Promise.all(permissionsFor(access, project).map(inquire)))
    },
    askFor({ sessionID, agent, messageID, id }) {
      return async (access) => {
        const source = { type: "tool", messageID, id } as const
        const metadata = { filepath: access.path }
        for (const { action, resource, always } of permissionsFor(access, project))
          await permission.assert({ sessionID, agent, action, resources: [resource], save: [always], metadata, source })
      }
    },
    setRefusal: ({ sessionID, id }, message) => void refusals.set(`${sessionID} ${id}`, message),
  }
}

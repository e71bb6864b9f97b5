import { expect, test } from "bun:test"
import { Approvals, verdictOn } from "#plugin/opencode1/permissions"

test.each([
  ["always", "allow"],
  ["once", "ask"],
  ["reject", "ask"],
])('after the answer "%s", a later edit gets the verdict "%s", and nothing else is allowed', (reply, verdict) => {
  const approvals = new Approvals()
  approvals.observe({ type: "permission.asked", properties: { id: "1", permission: "edit", always: ["*"] } })
  approvals.observe({ type: "permission.asked", properties: { id: "2", permission: "read", always: ["*"] } })
  approvals.observe({ type: "permission.replied", properties: { requestID: "1", reply } })
  const verdicts = ["edit", "read"].map((action) => verdictOn(approvals.rules, { action, resource: "plan.md" }))
  expect(verdicts).toEqual([verdict, "ask"])
})

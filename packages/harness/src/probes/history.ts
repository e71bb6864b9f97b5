// A probe's events as the scripted model's replies. Each arm's history keeps the list with the tool that it offers first.
import type { Arm } from "../eval/arms.ts"
import type { Version } from "../host/sandbox.ts"
import { call, type Reply } from "../model/server.ts"
import { wholeList } from "../model/whole-list.ts"
import type { Event } from "./probe.ts"
import type { Project } from "./projects.ts"

/** The history reports cache reads, as llama-server and most providers do. That decides how `auto` places reminders. */
const USAGE = { cached: 100 }

/** Undefined for an event that is not the model's. */
export function scriptedReply(version: Version, arm: Arm, project: Project, event: Event): Reply | undefined {
  const reply = replyTo(version, arm, project, event)
  return reply && { ...reply, usage: USAGE }
}

function replyTo(version: Version, arm: Arm, { steps }: Project, event: Event): Reply | undefined {
  const pathKey = version === 1 ? "filePath" : "path"
  const writesWhole = arm === "host" || arm === "todowrite"
  const todos = steps.map(({ text }) => text)
  switch (event.kind) {
    case "answer":
      return { text: event.text }
    case "read":
      return call("read", { [pathKey]: event.file })
    case "write":
      return call("write", { [pathKey]: steps[event.step]?.file, content: steps[event.step]?.done })
    case "plan":
      return writesWhole ? { calls: [wholeList(version, todos, 0)] } : call("todo", { action: "create", todos })
    case "tick":
      return writesWhole
        ? { calls: [wholeList(version, todos, event.step + 1)] }
        : call("todo", { action: "check", index: event.step })
    default:
      return undefined
  }
}

// A probe's events as the scripted model's replies. Each arm's history keeps the list with the tool that it offers first.
import type { Arm } from "../eval/arms.ts"
import type { Version } from "../host/sandbox.ts"
import { call, type Reply } from "../model/server.ts"
import type { Event } from "./probe.ts"
import type { Project } from "./projects.ts"

/** The history reports cache reads, as llama-server and most providers do. That decides how `auto` places reminders. */
const USAGE = { cached: 100 }

/** Undefined for an event that is not the model's. */
export function scriptedReply(version: Version, arm: Arm, project: Project, event: Event): Reply | undefined {
  const reply = replyTo(version === 1 ? "filePath" : "path", arm, project, event)
  return reply && { ...reply, usage: USAGE }
}

function replyTo(pathKey: string, arm: Arm, { steps }: Project, event: Event): Reply | undefined {
  const todos = steps.map(({ text }) => text)
  switch (event.kind) {
    case "answer":
      return { text: event.text }
    case "read":
      return call("read", { [pathKey]: event.file })
    case "write":
      return call("write", { [pathKey]: steps[event.step]?.file, content: steps[event.step]?.done })
    case "plan":
      return arm === "host" ? wholeList(todos, 0) : call("todo", { action: "create", todos })
    case "tick":
      return arm === "host" ? wholeList(todos, event.step + 1) : call("todo", { action: "check", index: event.step })
    default:
      return undefined
  }
}

function wholeList(todos: ReadonlyArray<string>, finished: number): Reply {
  const status = (at: number): string => (at < finished ? "completed" : at === finished ? "in_progress" : "pending")
  return call("todowrite", { todos: todos.map((content, at) => ({ content, status: status(at), priority: "medium" })) })
}

// Both adapters' conversions, on one scripted session that `support/record-transcripts.ts` recorded from each real host.
import { describe, expect, test } from "bun:test"
import { asPreface } from "#core/host/host"
import * as first from "#plugin/opencode1/messages"
import * as second from "#plugin/opencode2/messages"
import firstRecording from "./opencode1/recorded.json"
import secondRecording from "./opencode2/recorded.json"

const directory = "/project"
const HOSTS = [
  [1, first, firstRecording, (message) => first.toStored(message, directory)],
  [2, second, secondRecording, (message) => second.toStored(message, { directory, root: directory })],
]
const inProject = (...names) => names.map((name) => `${directory}/${name}`)
/** A message's role, and its flags that are set. */
const traits = ({ id: _, role, ...flags }) => [role, ...Object.keys(flags).filter((name) => flags[name])].join(" ")

describe.each(HOSTS)("as recorded from OpenCode %d", (version, adapter, recording, toStored) => {
  const { beforeCompaction, afterCompaction } = recording
  const sent = ({ request }) => adapter.toMessages(request, (tool) => tool.startsWith("todo"))
  const stored = beforeCompaction.transcript.flatMap(toStored)
  const replies = stored.filter(({ role }) => role === "assistant")
  const [created, read, command, failedCommand, edits, failedCalls, overlapping, subagent, rewritten, , interrupted] =
    replies.map(({ work }) => work)

  test("a request has every message but the reply that the provider failed", () => {
    expect(sent(beforeCompaction).map(traits)).toEqual([
      "user",
      "assistant hasTodoCall acted hasReasoning hasResults",
      ...Array(3).fill("assistant acted hasResults"),
      ...Array(2).fill("assistant hasEdit acted hasResults"),
      ...Array(2).fill("assistant acted hasResults"),
      "assistant hasTodoCall acted hasResults",
      "assistant hasReasoning",
      "user",
      "assistant acted hasResults",
      "user",
      "user",
    ])
  })

  test("the transcript knows those messages by the same ids, in the same order", () => {
    const ids = sent(beforeCompaction).map(({ id }) => id)
    expect(stored.map(({ id }) => id).filter((id) => ids.includes(id))).toEqual(ids)
    expect(stored.map(({ time }) => time)).toEqual(stored.map(({ time }) => time).toSorted((a, b) => a - b))
  })

  test("our successful calls come with the list that they left, and a refused one does not come", () => {
    expect(stored.flatMap(({ calls }) => calls)).toMatchObject([
      {
        tool: "todo",
        input: { todos: ["a", "b"] },
        metadata: { todo: { items: [{ content: "a" }, { content: "b" }] } },
      },
      { tool: "todowrite", metadata: { todo: { items: [{ content: "a", status: "completed" }] } } },
    ])
    expect([created.actions, rewritten.actions]).toMatchObject([[{ kind: "todo" }], [{ kind: "todo" }]])
  })

  test("reading is no work", () => {
    expect(read).toMatchObject({ actions: [], snapshotFiles: [] })
  })

  test("a command has its text, its exit code, and the files that it changed", () => {
    expect(command.actions).toMatchObject([{ kind: "command", command: "echo 1 > made.txt", exit: 0 }])
    expect(command.snapshotFiles).toEqual(inProject("made.txt"))
    expect(failedCommand.actions).toMatchObject([
      { kind: "command", command: expect.stringMatching(/exit 3$/), exit: 3 },
    ])
  })

  test("an edit has its file and the text that it put in, and a failed one has neither", () => {
    expect(edits.actions.map(({ kind, files, written }) => [kind, [...new Set(files)], written])).toEqual([
      ["edit", inProject("new.txt"), "New.\n"],
      ["edit", inProject("notes.txt"), "Something"],
    ])
    expect(edits.snapshotFiles).toEqual(inProject("new.txt", "notes.txt"))
    expect(failedCalls.actions.map(({ kind, files, written }) => [kind, files, written])).toEqual([
      ["edit", [], undefined],
    ])
  })

  test("the calls of one step overlap, and end before the step does", () => {
    const [one, other] = overlapping.actions
    expect([one.command, other.command]).toEqual(["sleep 1", "sleep 1; true"])
    expect(Math.max(one.start, other.start)).toBeLessThan(Math.min(one.end, other.end))
    expect(one.end - one.start).toBeGreaterThanOrEqual(1000)
    expect(overlapping.ended).toBeGreaterThanOrEqual(Math.max(one.end, other.end))
  })

  test("a subagent has its title and its session, and its changes are its parent's", () => {
    expect(subagent).toMatchObject({
      actions: [{ kind: "subagent", title: "Dig", child: expect.stringMatching(/^ses_/) }],
      snapshotFiles: inProject("by-subagent.txt"),
    })
  })

  test("an interrupted command has no exit code, and what it had changed is known", () => {
    expect(interrupted).toMatchObject({
      actions: [{ kind: "command", exit: null, end: expect.any(Number) }],
      snapshotFiles: inProject("begun.txt"),
    })
  })

  test("a compaction is no message of the user's and no work, and on OpenCode 2 hides what came before it", () => {
    const transcript = afterCompaction.transcript.flatMap(toStored)
    const request = sent(afterCompaction)
    if (version === 2) {
      expect(request.map(traits)).toEqual(["user automatic", "user"])
      expect(transcript.map(({ role }) => role)).toEqual(["summary", "user"])
      return
    }
    expect(request.map(traits)).toEqual(["user automatic", "assistant acted", "user"])
    expect(transcript.find(({ id }) => id === request[1].id)).toMatchObject({ role: "assistant", work: undefined })
    // The host has already stored the reply that it is about to ask for.
    expect([transcript[0].id, transcript.at(-1).finished]).toEqual([stored[0].id, false])
  })

  test("text is added to a prompt, a result, a failed call and an interrupted one, and to none of the host's objects", () => {
    const ids = sent(beforeCompaction).map(({ id }) => id)
    const additions = new Map([0, 2, 6, 12].map((position) => [ids[position], `Added to ${position}.`]))
    const original = JSON.stringify(beforeCompaction.request)
    const request = [...beforeCompaction.request]
    adapter.attach(request, additions)
    expect(JSON.stringify(request).match(/Added to \d+/g)).toEqual([0, 2, 6, 12].map((at) => `Added to ${at}`))
    expect([request.length, JSON.stringify(beforeCompaction.request)]).toEqual([
      beforeCompaction.request.length,
      original,
    ])
    expect(sent({ request })).toEqual(sent(beforeCompaction))
  })

  test("a preface goes before the user's words, and other text after them", () => {
    const [{ id }] = sent(beforeCompaction)
    const placeOf = (text) => {
      const request = [...beforeCompaction.request]
      adapter.attach(request, new Map([[id, text]]))
      const parts = request[0].parts ?? request[0].content
      return parts.map((part) => part.text.includes("Added"))
    }
    expect([placeOf(asPreface("Added")), placeOf("Added")]).toEqual([
      [true, false],
      [false, true],
    ])
  })

  test("the size of what follows a message grows towards the start", () => {
    const messages = sent(beforeCompaction)
    const [all, some, none] = [0, 7, -1].map((at) => adapter.bytesAfter(beforeCompaction.request, messages.at(at).id))
    expect([all > some, some > 100, none < 10]).toEqual([true, true, true])
  })
})

test("OpenCode 1's replies say whether the provider used its cache", () => {
  const cached = firstRecording.beforeCompaction.request.filter(first.usedCache)
  expect(cached.map(({ parts }) => parts.find((part) => part.tool).tool)).toEqual(["todowrite"])
})

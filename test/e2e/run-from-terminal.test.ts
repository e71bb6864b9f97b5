// The rules are tested in `plugin-todo/run-view.test.ts`. This is about what only a real host can show: that its program
// starts the command, which model is selected, and what the screen says.
import { expect, test } from "bun:test"
import { existsSync } from "node:fs"
import { Screen } from "#harness/host/screen"
import { textOf } from "#harness/model/request"
import { gate, onBothHosts } from "../support/hosts.ts"
import { box } from "../support/runs.ts"

const ENTER = "\r"
const STOP = { text: "Done." }
const PLAN = box(" ", "Port", "touch tried; test -f port") + box(" ", "Docs", "test -f docs")

onBothHosts("a run from the terminal", (rig) => {
  test("from the first screen to a finished plan, with a question on the way", async () => {
    await rig.open()
    // A draft costs one more start of the host, which is slow on OpenCode 1.
    const drafts = rig.version === 2
    const directory = rig.sandbox.project({ files: drafts ? {} : { "TODO.md": PLAN } })
    const writes = (name, text = "") => ({ calls: [rig.write(name, text)] })
    const docs = gate(writes("docs"))
    const first = rig.model.requests.length
    if (drafts) rig.model.scriptNext([writes("TODO.md", PLAN), STOP])
    rig.model.scriptNext([{ text: "Blocked: Which port?" }, writes("port"), STOP])
    rig.model.scriptNext([docs.step, STOP])

    await using screen = new Screen(rig, directory, { attach: true }, 80, 24)
    await screen.shows("scripted mock-chat")
    // OpenCode 1 empties the prompt if it reads the space after a command together with the next letters.
    const todos = async (words) => {
      await screen.type("/todos")
      await screen.shows("View and edit todos")
      await screen.type(" ")
      await screen.loses("View and edit todos")
      await screen.type(words, ENTER)
    }
    if (drafts) {
      await todos("plan Open $(a) port")
      await screen.shows("TODO.md is written", "0 ◻ Port")
      expect(textOf(rig.model.requests[first], "user").join()).toContain("Open $(a) port")
    }
    await todos("run")
    await screen.shows("Run TODO.md?", "with mock-chat/scripted", "test -f port")
    expect(existsSync(`${directory}/tried`)).toBe(false)
    await screen.type("y")
    await screen.shows("1 ◼ Docs", "the model is working", "? Port: Which port?")
    await screen.type("/todos answer 8080", ENTER)
    await screen.loses("/todos answer TEXT")
    docs.open()
    await screen.shows("2 of 2 done (2 verified)", "The run of TODO.md is finished")
    expect(textOf(rig.model.requests.at(-1), "user").join()).toContain("8080")
  })
})

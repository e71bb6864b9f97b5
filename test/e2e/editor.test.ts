import { expect, test } from "bun:test"
import { readFileSync, writeFileSync } from "node:fs"
import { join } from "node:path"
import { pasted, Screen } from "#harness/host/screen"
import { until } from "#harness/host/server"
import { reminders, textOf } from "#harness/model/request"
import { call } from "#harness/model/server"
import { check, create, onBothHosts } from "../support/hosts.ts"

const ENTER = "\r"
const EDITOR_CHORD = "\x18o"
const ESCAPE = "\x1b"
const CLEAR = "\x15"
const WHEEL_DOWN = "\x1b[<65;20;10M"
const KEYS = ["space done", "x cancel", "u undo", "? keys"]
const STEPS = ["Alpha", "Beta", "Gamma", "Delta", "Epsilon", "Zeta", "Eta", "Theta", "Iota", "Kappa"]

function expectReadable(screen, texts, isOnLight) {
  expect(screen.contrast("Todos  ").isOnLight).toBe(isOnLight)
  for (const text of texts) expect(screen.contrast(text).ratio).toBeGreaterThan(2.5)
}

onBothHosts("the editor at 80×24", (rig) => {
  test("dark: one key for each edit, typed at once, beside the model, then exported and continued in a new session", async () => {
    const session = await rig.open({ files: { "TODO.md": "Mine.\n" } })
    const note = `${"The key is with someone who is away. ".repeat(12)}Ask on Monday.`
    await rig.turn(session, [create(...STEPS), call("todo", { action: "update", index: 3, status: "blocked", note })])
    await using screen = new Screen(rig, session.directory, { session: session.id, attach: true }, 80, 24)
    await screen.shows("10 todos", "scripted mock-chat")

    await screen.type(`${EDITOR_CHORD}7x`)
    await screen.shows("› 7 ✘ Theta", ...KEYS)
    expectReadable(screen, ["Theta", "Iota", "cancel  d"], false)
    await screen.type("3")
    await screen.shows("› 3 ⊘ Delta — The key is", "Ask on Monday.", ...KEYS)

    await screen.type(`g jsjJJ\tjdGKe again${ENTER}nSoon${ENTER}vbun test${ENTER}`)
    await screen.shows("› 9 ◻ Kappa again", /Note +Soon/, /Check +bun test \(the user's\)/)
    await screen.type(`du${pasted("- Lambda\n  - Mu")}`)
    await screen.shows("Added 2 items")
    const edited = [
      "completed: Alpha",
      "in_progress: Beta",
      "blocked: Delta",
      "pending: Epsilon",
      "  pending: Gamma",
      "pending: Eta",
      "cancelled: Theta",
      "pending: Kappa again",
      "pending: Lambda",
      "  pending: Mu",
      "pending: Iota",
    ]
    expect(await rig.list(session)).toEqual(edited)
    expect(rig.model.steps(session.id)).toHaveLength(3)

    await screen.click("✔ Alpha")
    await screen.type(WHEEL_DOWN)
    await screen.shows("›  1 ◼ Beta")
    await screen.type("6")
    const [request] = await rig.turn(session, [check(1)])
    expect(reminders(request)[0]).toMatch(/The user edited.*Kappa again/s)
    await screen.shows("✔ Beta", /› +6 . Eta/)

    await screen.type(`mexport${ENTER}${ENTER}`)
    await screen.shows("TODO.md exists", "Overwrite it")
    const exported = () => readFileSync(join(session.directory, "TODO.md"), "utf8")
    expect(exported()).toBe("Mine.\n")
    await screen.type(`over${ENTER}mcopy${ENTER}`)
    await until("the clipboard", () => screen.clipboard)
    expect(screen.clipboard).toStartWith("- [x] Alpha\n- [x] Beta\n")
    expect(exported()).toBe(screen.clipboard)

    await screen.type(`mcontinue${ENTER}`)
    await screen.loses("Go on.")
    await screen.loses("space done")
    await screen.shows("11 todos (2 done")
    await screen.type("/todos add ", pasted("Nu\nXi\nOmicron\nPi"), ENTER)
    await screen.shows("15 todos (2 done")
    expect(await rig.list(session)).toHaveLength(11)

    await screen.type("/todos", `${ENTER}mset${ENTER}qmy draft`)
    await screen.shows(/Set aside: .*\/todos to resume/, "my draft")
  })

  test("light, before the first prompt: resumes an earlier list, links 500 boxes, scrolls, and ticks the file", async () => {
    const boxes = Array.from({ length: 500 }, (_, n) => `${n % 50 ? "" : `\n## Part ${n / 50}\n\n`}- [ ] Box ${n}\n`)
    const earlier = await rig.open({ files: { "specs/tasks.md": boxes.join("") } })
    await rig.turn(earlier, [create("Left over", "And more")])
    await using screen = new Screen(rig, earlier.directory, { attach: true, light: true }, 80, 24)
    await screen.shows("Unfinished: Left over (2 of 2 open) · /todos to resume")

    await screen.type("/todos", ENTER)
    await screen.shows("No todos", "r resume a list")
    await screen.type(`r${ENTER}`)
    await screen.shows("› 0 ◼ Left over", "Resumed.")
    await screen.type(`lmissing.md${ENTER}`)
    await screen.shows(/missing\.md.*(not exist|no such|not found)/i)
    await screen.type(CLEAR)
    await screen.shows("specs/tasks.md  500 of 500 open")
    await screen.type(ENTER)
    await screen.shows("0 of 500 done", "Part 0", /↓ \d+ more/, "is set aside", ...KEYS)
    expectReadable(screen, ["Box 0", "Box 1", "cancel  a"], true)

    await screen.type("451 ")
    await screen.shows("› 451 ✔ Box 451", "Part 9", /↑ \d+ more ↓ \d+ more/)
    expect(readFileSync(join(earlier.directory, "specs/tasks.md"), "utf8")).toContain("- [x] Box 451\n")
    await screen.type("d")
    await screen.shows("› 451 ✔ Box 451", /specs\/tasks\.md[\s\S]*specs\/tasks\.md/)
    await screen.type("?")
    await screen.shows("Go to the item with that number")
    await screen.type(ESCAPE, ESCAPE)
    await screen.shows(/500 todos \(1 done.* · specs\/tasks\.md/, "Set aside: Left over")
    writeFileSync(
      join(earlier.directory, "specs/tasks.md"),
      boxes.join("").replaceAll(/\[ \](?= Box (7|451)\n)/g, "[x]"),
    )
    await screen.shows("500 todos (2 done")

    await screen.type("/todos add One too many", ENTER)
    await screen.shows("opencode-plugin-todo", "/todos add One too many")
    await screen.type(CLEAR)

    rig.model.scriptNext([{ text: "Carrying on." }])
    await screen.type("Go on.", ENTER)
    await screen.shows("Carrying on.", "500 todos")
    const request = rig.model.requests.findLast(({ kind }) => kind === "step")
    expect(textOf(request, "system").join()).toContain("The user is watching")
    await screen.loses("Set aside")
  })
})

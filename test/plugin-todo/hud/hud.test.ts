import { afterEach, expect, spyOn, test } from "bun:test"
import { listOf } from "../../support/lists.ts"
import { createSignal } from "./solid.ts"

const { createHud } = await import("#plugin/hud/hud")

const list = listOf("pending: a").items
const spies = []
afterEach(() => {
  for (const spy of spies.splice(0)) spy.mockRestore()
})

/** A checklist that shows the session "main". The test answers each question, and fires the timers, by hand. */
async function open({ subagents = [] } = {}) {
  const timers = new Set()
  spies.push(
    spyOn(globalThis, "setInterval").mockImplementation((action) => timers.add(action) && action),
    spyOn(globalThis, "clearInterval").mockImplementation((action) => timers.delete(action)),
  )
  const [busy, setBusy] = createSignal(false)
  const [messages, setMessages] = createSignal([])
  const listeners = []
  const unanswered = []
  const toasts = []
  const hud = createHud({
    ask: ({ session }) =>
      session
        ? new Promise((resolve) => unanswered.push({ session, resolve }))
        : Promise.resolve({ hud: {}, list: [] }),
    listen: (handle) => listeners.push(handle),
    current: () => "main",
    busy,
    undone: () => undefined,
    messages,
    subagents: () => subagents,
    open: () => true,
    toast: (text) => toasts.push(text),
  })
  const answer = (fields, position = 0) => {
    unanswered.splice(position, 1)[0].resolve({ hud: {}, ...fields })
    return new Promise(setImmediate)
  }
  /** Returns the sessions whose questions then wait for an answer. */
  const poll = () => {
    for (const action of [...timers]) action()
    return unanswered.map(({ session }) => session)
  }
  await new Promise(setImmediate)
  return { hud, answer, poll, setBusy, setMessages, notify: listeners[0], toasts }
}

test("a list that did not come is asked for until it does, one question at a time and with one warning", async () => {
  const { hud, answer, poll, toasts } = await open()
  await answer({ problem: "The host is slow." })
  expect([poll(), poll()]).toEqual([["main"], ["main"]])
  await answer({ problem: "The host is slow." })
  expect(poll()).toEqual(["main"])
  await answer({ list })
  expect([poll(), hud.scene().list, toasts]).toEqual([[], list, ["The host is slow."]])
})

test("an overtaken answer, whose list is not shown, does not end the asking", async () => {
  const { hud, answer, poll } = await open()
  void hud.ask({ session: "main" })
  await answer({}, 1)
  await answer({ list })
  expect([hud.scene().list, poll()]).toEqual([[], ["main"]])
})

test("a subagent's list that did not come is asked for again", async () => {
  const { hud, answer, poll } = await open({ subagents: [{ id: "child", title: "Look around" }] })
  await answer({ list })
  await answer({})
  expect(poll()).toEqual(["child"])
  await answer({ list })
  expect([poll(), hud.scene().subagents[0].list]).toEqual([[], list])
})

test("a linked file is asked about only while its session is idle", async () => {
  const { answer, poll, setBusy } = await open()
  await answer({ list, file: "TODO.md" })
  expect(poll()).toEqual(["main"])
  await answer({ list, file: "TODO.md" })
  setBusy(true)
  expect(poll()).toEqual([])
})

test("with the checklist off, nothing is asked again", async () => {
  const { answer, poll } = await open()
  await answer({ hud: false })
  expect(poll()).toEqual([])
})

test("a list that is finished before the interface has shown the turn's prompt is news until the next prompt", async () => {
  const { hud, answer, notify, setMessages } = await open()
  const prompts = (...times) => setMessages(times.map((time) => ({ id: `${time}`, user: true, time })))
  prompts(10)
  await answer({ list, sentAt: 15 })
  notify({ session: "main", list: listOf("completed: a").items, sentAt: 25 })
  prompts(10, 20)
  expect(hud.scene().changedSincePrompt).toBe(true)
  prompts(10, 20, 30)
  expect(hud.scene().changedSincePrompt).toBe(false)
})

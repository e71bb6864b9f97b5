// Random moves of a conversation, played against a driver and against a reference model of what the list should be.
import { expect } from "bun:test"
import * as fc from "fast-check"

const n = fc.nat(99)
export const moves = (length, restarts = 1) =>
  fc.array(
    fc.record({
      session: n,
      at: n,
      kind: fc.oneof(
        ...Object.entries({
          add: 12,
          check: 6,
          write: 2,
          move: 3,
          nest: 3,
          talk: 2,
          user: 4,
          undo: 6,
          redo: 3,
          fork: 4,
          compact: 4,
          restart: restarts,
        }).map(([kind, weight]) => ({ arbitrary: fc.constant(kind), weight })),
      ),
    }),
    { minLength: length, maxLength: length },
  )

const visible = ({ turns, undone }) => turns.slice(0, undone ?? turns.length)
const current = (session) => visible(session).findLast((turn) => turn.items).items

/** The reference keeps, for each session, its turns, and with each the list if that turn changed it. */
export async function play(driver, sequence) {
  const sessions = [{ handle: await driver.open(), turns: [{ items: [] }], undone: undefined }]
  const prompts = ({ turns }) => turns.flatMap((turn, position) => (turn.prompt ? [position] : []))
  const ordinal = (session, position) => prompts(session).indexOf(position)

  for (const [step, { kind, at, ...move }] of sequence.entries()) {
    const session = sessions[move.session % sessions.length]
    const { handle } = session
    const items = current(session)
    const point = prompts(session)[at % prompts(session).length]
    const turn = (next, prompt) =>
      Object.assign(session, { turns: [...visible(session), { items: next, prompt }], undone: undefined })
    const name = `item ${step}`

    const call = callFor(kind, items, at, name)
    if (call) {
      await driver.turn(handle, call.made)
      turn(call.next, true)
    } else if (kind === "user" && canSee(driver, session)) {
      await driver.edit(handle, { action: "add", content: name })
      // The edit belongs to the turn that it follows. A redo brings back the later turns, which never saw it.
      const last = visible(session).length - 1
      session.turns = session.turns.map((old, position) =>
        position === last ? { ...old, items: [...items, { name }] } : old,
      )
    } else if (kind === "undo" && point) {
      await driver.undo(handle, ordinal(session, point))
      session.undone = point
    } else if (kind === "redo" && session.undone) {
      await driver.redo(handle)
      session.undone = undefined
    } else if (kind === "fork" && point && !session.undone) {
      const whole = at % 2 === 0
      sessions.push({
        handle: await driver.fork(handle, whole ? undefined : ordinal(session, point)),
        turns: session.turns.slice(0, whole ? undefined : point),
      })
    } else if (kind === "compact" && session.turns.at(-1).prompt && !session.undone) {
      await driver.compact(handle)
      turn(undefined, false)
    } else if (kind === "restart") await driver.restart()

    if (at % 3 === 0) await agree(driver, session)
  }
  for (const session of sessions) await agree(driver, session)
}

/** A call of this kind, and the list that the reference expects after it. Items are named by their text. */
function callFor(kind, items, at, name) {
  const top = items.filter((item) => !item.under)
  const picked = top[at % top.length]
  const family = items.filter((item) => item === picked || (picked && item.under === picked.name))
  const todo = (action, fields) => ["todo", { action, ...fields }]
  if (kind === "talk") return {}
  if (kind === "add") return { made: todo("add", { items: [name] }), next: [...items, { name }] }
  if (kind === "write") return { made: ["todowrite", { todos: [name] }], next: [{ name }] }
  if (kind === "nest")
    return {
      made: todo("add", { todos: [{ content: name, subtasks: [`${name} a`] }] }),
      next: [...items, { name }, { name: `${name} a`, under: name }],
    }
  if (kind === "check" && picked)
    return {
      made: todo("check", { item: picked.name }),
      next: items.map((item) => (family.includes(item) ? { ...item, done: true } : item)),
    }
  if (kind === "move" && picked)
    return {
      made: todo("move", { item: picked.name, to: top[0].name }),
      next: [...family, ...items.filter((item) => !family.includes(item))],
    }
}

function canSee(driver, { turns, undone }) {
  const behindSummary = undone && turns.slice(undone).some((turn) => !turn.prompt)
  return !behindSummary || driver.showsUndoBehindSummary !== false
}

async function agree(driver, session) {
  if (!canSee(driver, session)) return
  const items = await driver.list(session.handle)
  const shown = items.map(({ content, status, parent }) => ({
    name: content,
    done: status === "completed" || undefined,
    under: items.find((item) => item.number === parent)?.content,
  }))
  expect(shown).toEqual(current(session))
}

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

    if (kind === "add" || kind === "write" || kind === "talk" || (kind === "check" && items.length > 0)) {
      const index = at % items.length
      const [call, next] = {
        add: () => [
          ["todo", { action: "add", items: [name] }],
          [...items, name],
        ],
        write: () => [["todowrite", { todos: [name] }], [name]],
        check: () => [
          ["todo", { action: "check", index }],
          items.with(index, items[index].replace(/( done)?$/, " done")),
        ],
        talk: () => [],
      }[kind]()
      await driver.turn(handle, call)
      turn(next, true)
    } else if (kind === "user") {
      await driver.edit(handle, { action: "add", content: name })
      // The edit belongs to the turn that it follows. A redo brings back the later turns, which never saw it.
      const last = visible(session).length - 1
      session.turns = session.turns.map((old, position) =>
        position === last ? { ...old, items: [...items, name] } : old,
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

async function agree(driver, session) {
  const shown = (await driver.list(session.handle)).map(
    (item) => item.content + (item.status === "completed" ? " done" : ""),
  )
  expect(shown).toEqual(current(session))
}

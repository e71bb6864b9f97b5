// Only a host has Solid and OpenTUI. Importing this file provides as much of Solid as the checklist's state needs, so
// import the checklist's modules after it, with `import()`. Unlike in Solid, a change reruns its readers at once.

/** The memo or effect that is running, and whether it follows the signals that it reads. */
let running = null
let isTracking = false

function within(computation, tracks, body) {
  const outer = { running, isTracking }
  running = computation
  isTracking = tracks
  try {
    return body()
  } finally {
    running = outer.running
    isTracking = outer.isTracking
  }
}

const onCleanup = (cleanup) => running?.cleanups.push(cleanup)

export function createSignal(value, { equals = Object.is } = {}) {
  const readers = new Set()
  const read = () => {
    const reader = running
    if (isTracking) {
      readers.add(reader)
      onCleanup(() => readers.delete(reader))
    }
    return value
  }
  const write = (next) => {
    if (equals !== false && equals(value, next)) return
    value = next
    for (const reader of [...readers]) if (readers.has(reader)) reader.run()
  }
  return [read, write]
}

function createEffect(body) {
  const cleanUp = () => {
    for (const cleanup of effect.cleanups.splice(0)) cleanup()
  }
  const effect = {
    cleanups: [],
    run: () => {
      cleanUp()
      within(effect, true, body)
    },
  }
  onCleanup(cleanUp)
  effect.run()
}

function createMemo(compute, latest, options) {
  const [read, write] = createSignal(latest, options)
  createEffect(() => {
    latest = compute(latest)
    write(latest)
  })
  return read
}

const exports = {
  createSignal,
  createEffect,
  createMemo,
  onCleanup,
  untrack: (read) => within(running, false, read),
  indexArray: (list, map) => () => list().map((item, index) => map(() => item, index)),
}

Bun.plugin({
  name: "host runtime",
  setup(build) {
    for (const name of ["solid-js", "%40opentui%2Fsolid"])
      build.module(`opentui:runtime-module:${name}`, () => ({ loader: "object", exports }))
  },
})

/** A list from lines such as "pending: Rename", and back. */
export const list = (...lines) =>
  lines.map((line) => ({ content: line.slice(line.indexOf(": ") + 2), status: line.slice(0, line.indexOf(": ")) }))

export const lines = (items) => items.map((item) => `${item.status}: ${item.content}`)

export const pending = (amount, name = "Step") =>
  Array.from({ length: amount }, (_, n) => ({ content: `${name} ${n}`, status: "pending" }))

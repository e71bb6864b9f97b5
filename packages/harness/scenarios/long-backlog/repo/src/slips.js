const DESK_WIDTH = 32

/** Centres a heading. Nothing is added on the right, where the printer would only waste time on it. */
export function centre(text, width = DESK_WIDTH) {
  return " ".repeat(Math.max(0, Math.floor((width - text.length) / 2))) + text
}

/** The printed lines for one borrowed item. */
export function itemLines(title, date, width = DESK_WIDTH) {
  const room = width - date.length - 1
  return [`${title.slice(0, room).padEnd(room)} ${date}`]
}

/** The whole slip handed over with a reader's loans. */
export function slip(branch, items, width = DESK_WIDTH) {
  const rule = "-".repeat(width)
  return [
    centre(branch.toUpperCase(), width),
    rule,
    ...items.flatMap((item) => itemLines(item.title, item.date, width)),
    rule,
    centre(items.length === 1 ? "1 item" : `${items.length} items`, width),
  ].join("\n")
}

/**
 * The slip that sticks out of a book on the hold shelf. The shelf is open to the public, so it shows only the last
 * four digits of the card, and neither the reader nor the title.
 */
export function holdSlip({ card, pickup, collectBy }, width = DESK_WIDTH) {
  const digits = [...card.slice(-4)].join(" ")
  return [
    centre(digits, width),
    "=".repeat(width),
    centre(`Collect at ${pickup}`, width),
    centre(`by ${collectBy}`, width),
  ].join("\n")
}

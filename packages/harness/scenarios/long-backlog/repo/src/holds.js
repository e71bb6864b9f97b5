const byPlaced = (a, b) => a.placed.localeCompare(b.placed)

/** Adds a hold. A reader can have only one on a title. */
export function placeHold(holds, hold) {
  if (holds.some((other) => other.card === hold.card)) throw new Error("This card already has a hold on the title")
  return [...holds, hold]
}

export function cancelHold(holds, id) {
  return holds.filter((hold) => hold.id !== id)
}

/** The hold that a returned copy should fill, or null. */
export function nextHold(holds, _copy, _today) {
  return [...holds].sort(byPlaced)[0] ?? null
}

/** The place in line shown to the reader, counting from 1, or null for an unknown hold. */
export function positionOf(holds, id) {
  const index = [...holds].sort(byPlaced).findIndex((hold) => hold.id === id)
  return index === -1 ? null : index + 1
}

/** Acquisitions buys another copy for every five readers waiting beyond what the stock can serve. */
export function copiesToBuy(holds, copiesOwned) {
  return Math.max(0, Math.ceil(holds.length / 5) - copiesOwned)
}

/** What the desk does with a copy once it has been matched to a hold, or to none. */
export function routing(hold, copy) {
  if (!hold) return { action: "reshelve", at: copy.branch }
  if (hold.housebound) return { action: "delivery crate", at: hold.pickup }
  if (hold.pickup === copy.branch) return { action: "hold shelf", at: copy.branch }
  return { action: "van", at: hold.pickup }
}

/** Items that have sat on the hold shelf for more than a week, and should be checked in again. */
export function uncollected(shelf, today) {
  const week = 7 * 86_400_000
  return shelf.filter((entry) => Date.parse(today) - Date.parse(entry.shelvedOn) > week)
}

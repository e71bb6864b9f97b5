/** Negative if a is shelved before b, positive if after, zero if they share a place. */
export function compareCallNumbers(a, b) {
  if (a === b) return 0
  return a < b ? -1 : 1
}

/** The requested items in the order someone walking the shelves will meet them. */
export function pullList(items) {
  return [...items].sort((a, b) => compareCallNumbers(a.callNumber, b.callNumber))
}

/** Given call numbers as scanned along a shelf, those that belong before their left-hand neighbour. */
export function misshelved(scanned) {
  return scanned.filter((callNumber, index) => index > 0 && compareCallNumbers(scanned[index - 1], callNumber) > 0)
}

/** The lines of a spine label. The stock is eight characters wide, so longer parts run on to another line. */
export function spineLabel(callNumber) {
  return callNumber
    .trim()
    .split(/\s+/)
    .flatMap((part) => part.match(/.{1,8}/g))
}

/** The bay that a book goes back to. Each bay is signed with the first call number it holds. */
export function bayFor(bays, callNumber) {
  const inOrder = [...bays].sort((a, b) => compareCallNumbers(a.first, b.first))
  return inOrder.findLast((bay) => compareCallNumbers(bay.first, callNumber) <= 0) ?? inOrder[0]
}

/** Loads returned items on to trolleys, so that each trolley covers one stretch of shelving. */
export function trolleys(items, capacity = 40) {
  const sorted = pullList(items)
  const loads = []
  for (let start = 0; start < sorted.length; start += capacity) loads.push(sorted.slice(start, start + capacity))
  return loads
}

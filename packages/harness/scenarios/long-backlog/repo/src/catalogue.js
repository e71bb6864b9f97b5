const PAGE_SIZE = 10

/** The records that match what a reader typed, in their original order. */
export function search(records, query) {
  const wanted = query.trim().toLowerCase()
  if (wanted === "") return []
  return records.filter((record) => record.title.toLowerCase().includes(wanted))
}

/** One screenful of results. Pages count from 1, and a number out of range gives the nearest page. */
export function page(results, number) {
  const pages = Math.max(1, Math.ceil(results.length / PAGE_SIZE))
  const current = Math.min(Math.max(1, number), pages)
  return { current, pages, records: results.slice((current - 1) * PAGE_SIZE, current * PAGE_SIZE) }
}

/** The subjects among the results with how often each occurs, commonest first, for the side panel. */
export function subjectCounts(results) {
  const counts = new Map()
  for (const subject of results.flatMap((record) => record.subjects ?? [])) {
    counts.set(subject, (counts.get(subject) ?? 0) + 1)
  }
  return [...counts].sort((a, b) => b[1] - a[1] || a[0].localeCompare(b[0]))
}

/** Sorts by title as a catalogue does, passing over an opening "A", "An" or "The". */
export function byTitle(records) {
  const filing = (record) => record.title.replace(/^(a|an|the)\s+/i, "")
  return [...records].sort((a, b) => filing(a).localeCompare(filing(b), "en", { sensitivity: "base", numeric: true }))
}

/** The line under each result that tells the reader whether it is worth walking to the shelf. */
export function availability(copies, branch) {
  const onShelf = copies.filter((copy) => copy.status === "in")
  if (onShelf.some((copy) => copy.branch === branch)) return "On the shelf here"
  if (onShelf.length > 0) return "Available from another branch"
  return copies.length > 0 ? "All copies are out" : "On order"
}

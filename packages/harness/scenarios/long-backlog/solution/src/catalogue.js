const PAGE_SIZE = 10
const TERM = /(-?)(?:(title|publisher|subject):)?("[^"]*"|\S+)/g

const words = (text) =>
  text
    .normalize("NFD")
    .replace(/\p{M}/gu, "")
    .toLowerCase()
    .replace(/[^a-z0-9]+/g, " ")
    .trim()

function contains(record, field, phrase) {
  const fields = { title: [record.title], publisher: [record.publisher ?? ""], subject: record.subjects ?? [] }
  const values = field ? fields[field] : Object.values(fields).flat()
  return values.some((value) => ` ${words(value)} `.includes(` ${phrase} `))
}

/** The records that match what a reader typed, in their original order. */
export function search(records, query) {
  const terms = [...query.matchAll(TERM)]
    .map(([, minus, field, text]) => ({ wanted: !minus, field, phrase: words(text) }))
    .filter((term) => term.phrase !== "")
  if (terms.length === 0) return []
  return records.filter((record) =>
    terms.every(({ wanted, field, phrase }) => contains(record, field, phrase) === wanted),
  )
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

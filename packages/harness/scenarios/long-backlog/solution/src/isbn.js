/** The check digit for the first twelve digits of a thirteen-digit number. */
export function checkDigit13(digits) {
  let sum = 0
  for (let index = 0; index < 12; index++) sum += Number(digits[index]) * (index % 2 === 0 ? 1 : 3)
  return String((10 - (sum % 10)) % 10)
}

/** The catalogue key for a typed or scanned ISBN, or null if it is not valid. */
export function normalizeIsbn(text) {
  const digits = text
    .trim()
    .replace(/^isbn(-1[03])?:?/i, "")
    .replace(/[\s-]/g, "")
  if (/^\d{9}[\dx]$/i.test(digits)) {
    const sum = [...digits].reduce(
      (total, char, index) => total + (/x/i.test(char) ? 10 : Number(char)) * (10 - index),
      0,
    )
    const stem = `978${digits.slice(0, 9)}`
    return sum % 11 === 0 ? stem + checkDigit13(stem) : null
  }
  if (!/^97[89]\d{10}$/.test(digits)) return null
  return checkDigit13(digits) === digits[12] ? digits : null
}

/** Two invalid numbers are never the same edition, even if they were typed alike. */
export function sameEdition(a, b) {
  const key = normalizeIsbn(a)
  return key !== null && key === normalizeIsbn(b)
}

/** Groups of record ids that share an ISBN, for the cataloguer to merge. */
export function findDuplicates(records) {
  const groups = new Map()
  for (const record of records) {
    const key = normalizeIsbn(record.isbn ?? "")
    if (key) groups.set(key, [...(groups.get(key) ?? []), record.id])
  }
  return [...groups.values()].filter((ids) => ids.length > 1)
}

/**
 * Sorts a box of donations into three piles: copies of something we own, titles that are new to us, and books whose
 * number could not be read and which need a cataloguer.
 */
export function triage(donations, records) {
  const owned = new Set(records.map((record) => normalizeIsbn(record.isbn ?? "")))
  const piles = { extraCopies: [], newTitles: [], unreadable: [] }
  for (const book of donations) {
    const key = normalizeIsbn(book.isbn ?? "")
    if (key === null) piles.unreadable.push(book)
    else if (owned.has(key)) piles.extraCopies.push(book)
    else piles.newTitles.push(book)
    owned.add(key)
  }
  return piles
}

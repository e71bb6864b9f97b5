/** Splits the text of a supplier's file into rows of fields. */
export function parseRows(text) {
  const source = text.replace(/^\uFEFF/, "")
  const field = /(?:"((?:[^"]|"")*)"|(?!")([^,\n]*?))(,|\r?\n|$)/y
  const rows = []
  let row = []
  while (field.lastIndex < source.length || row.length > 0) {
    const match = field.exec(source)
    if (!match) throw new SyntaxError(`Badly quoted field in row ${rows.length + 1}`)
    const [, quoted, bare, end] = match
    if (row.length === 0 && bare === "" && end !== ",") continue
    row.push(quoted === undefined ? bare.trim() : quoted.replaceAll('""', '"'))
    if (end === ",") continue
    rows.push(row)
    row = []
  }
  return rows
}

/** One object for each line of the delivery, keyed by the lower-cased headings. */
export function readDelivery(text) {
  const [headings = [], ...rows] = parseRows(text)
  return rows.map((row, index) => {
    if (row.length !== headings.length) {
      throw new Error(`Row ${index + 2} has ${row.length} fields, expected ${headings.length}`)
    }
    return Object.fromEntries(headings.map((heading, column) => [heading.toLowerCase(), row[column]]))
  })
}

/** What the delivery should cost in cents, to compare with the invoice. Prices in the file are in dollars. */
export function invoiceTotal(lines) {
  return lines.reduce((sum, line) => sum + Number(line.quantity) * Math.round(Number(line.price) * 100), 0)
}

/**
 * Compares a delivery with the order, by ISBN. A positive difference is a surplus and a negative one is a shortage.
 * A title may be spread over several lines when it was packed in more than one box.
 */
export function discrepancies(ordered, delivered) {
  const differences = new Map()
  const count = (lines, sign) => {
    for (const { isbn, quantity } of lines)
      differences.set(isbn, (differences.get(isbn) ?? 0) + sign * Number(quantity))
  }
  count(delivered, 1)
  count(ordered, -1)
  return [...differences]
    .filter(([, difference]) => difference !== 0)
    .map(([isbn, difference]) => ({ isbn, difference }))
}

const COLUMNS = ["id", "bike", "problem", "status"]

function cell(value) {
  const text = String(value)
  return /[",\n]/.test(text) ? `"${text.replaceAll('"', '""')}"` : text
}

export function toCsv(tickets) {
  const rows = tickets.map((ticket) => COLUMNS.map((column) => cell(ticket[column])))
  return [COLUMNS, ...rows].map((row) => `${row.join(",")}\n`).join("")
}

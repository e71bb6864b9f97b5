export function parseAmount(typed) {
  const match = /^\$?(\d+(?:\.\d{1,2})?)$/.exec(typed.trim())
  if (!match) throw new Error(`Not an amount: ${typed}`)
  return Number(match[1])
}

export function changeDue(total, typed) {
  const change = parseAmount(typed) - total
  if (change < 0) throw new Error("Not enough tendered")
  return change
}

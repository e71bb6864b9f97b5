const LOAN_DAYS = { book: 21, disc: 7, device: 3 }
const WEEKDAYS = ["Sun", "Mon", "Tue", "Wed", "Thu", "Fri", "Sat"]

export function addDays(date, days) {
  const moved = new Date(date)
  moved.setUTCDate(moved.getUTCDate() + days)
  return moved.toISOString().slice(0, 10)
}

/** The date by which an item must be back, as YYYY-MM-DD. */
export function dueDate(borrowedOn, format, { closedWeekdays = [], holidays = [], lastDay } = {}) {
  if (new Set(closedWeekdays).size === 7) throw new RangeError("The branch is never open")
  const closed = (date) =>
    closedWeekdays.includes(new Date(date).getUTCDay()) || holidays.includes(date) || holidays.includes(date.slice(5))
  let due = addDays(borrowedOn, LOAN_DAYS[format] ?? LOAN_DAYS.book)
  while (closed(due)) due = addDays(due, 1)
  if (lastDay && due > lastDay) {
    due = lastDay
    while (closed(due)) due = addDays(due, -1)
  }
  if (due <= borrowedOn) throw new RangeError("There is no open day left to return the item")
  return due
}

/** The loans that get a courtesy reminder: those due today or in the next two days. */
export function dueSoon(loans, today) {
  const horizon = addDays(today, 2)
  return loans.filter((loan) => loan.due >= today && loan.due <= horizon)
}

/** A due date as printed on the slip, such as "Tue 25/03". */
export function slipDate(date) {
  const [, month, day] = date.split("-")
  return `${WEEKDAYS[new Date(date).getUTCDay()]} ${day}/${month}`
}

/** Why a loan cannot be renewed, in words for the kiosk screen, or null if it can. */
export function renewalRefusal(loan, waiting, today) {
  if (loan.format === "device") return "Devices cannot be renewed"
  if (waiting > 0) return "Another reader is waiting for this item"
  if ((loan.renewals ?? 0) >= 2) return "This item has already been renewed twice"
  if (today > addDays(loan.due, 14)) return "This item is too long overdue; please ask at the desk"
  return null
}

/** After ninety days we stop writing to the reader and mark the copy as lost. */
export function presumedLost(loans, today) {
  return loans.filter((loan) => !loan.returnedOn && today > addDays(loan.due, 90))
}

const DAY = 86_400_000
const BLOCK_AT = 1000
const TARIFFS = {
  book: { rate: 20, grace: 3, cap: 600 },
  disc: { rate: 50, grace: 1, cap: 1000 },
  device: { rate: 300, grace: 0, cap: 6000 },
}

/** Calendar days from the due date to the return, or 0 for an item that came back in time. */
export function daysLate(due, returnedOn) {
  return Math.max(0, Math.round((Date.parse(returnedOn) - Date.parse(due)) / DAY))
}

/** The fine for one loan, in cents. */
export function fineFor(loan, returnedOn) {
  const format = Object.hasOwn(TARIFFS, loan.format) ? loan.format : "book"
  const { rate, grace, cap } = TARIFFS[format]
  const days = daysLate(loan.due, returnedOn)
  if (days <= grace || (loan.junior && format === "book")) return 0
  return Math.min(days * rate, cap, loan.price ?? cap)
}

/** What a borrower owes. Items that are still out are charged as though they came back today. */
export function balance(account, today) {
  const charged = account.loans.reduce((sum, loan) => sum + fineFor(loan, loan.returnedOn ?? today), 0)
  const paid = account.payments.reduce((sum, payment) => sum + payment.cents, 0)
  return charged - paid
}

/** A blocked card can return items but cannot borrow. */
export function isBlocked(account, today) {
  return balance(account, today) >= BLOCK_AT
}

/** The loans that carry a fine, largest first, for the desk to go through with the borrower. */
export function statement(account, today) {
  return account.loans
    .map((loan) => ({ title: loan.title, cents: fineFor(loan, loan.returnedOn ?? today) }))
    .filter((line) => line.cents > 0)
    .sort((a, b) => b.cents - a.cents)
}

/**
 * Takes a payment at the desk. We do not hold credit, so anything beyond the balance is handed back as change.
 * A waiver is recorded the same way, and needs a reason for the auditors.
 */
export function pay(account, { cents, method, reason }, today) {
  if (!Number.isInteger(cents) || cents <= 0) throw new RangeError("A payment must be a positive number of cents")
  if (method === "waiver" && !reason) throw new Error("A waiver needs a reason")
  const taken = Math.min(cents, Math.max(0, balance(account, today)))
  const payments = taken > 0 ? [...account.payments, { cents: taken, method, reason, on: today }] : account.payments
  return { account: { ...account, payments }, change: method === "cash" ? cents - taken : 0 }
}

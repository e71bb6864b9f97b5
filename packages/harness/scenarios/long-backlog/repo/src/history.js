/** A reader's own loans, newest first, as shown on their account page. */
export function historyFor(loans, card) {
  return loans
    .filter((loan) => loan.card === card)
    .sort((a, b) => b.borrowedOn.localeCompare(a.borrowedOn))
    .map(({ item, borrowedOn, returnedOn }) => ({ item, borrowedOn, returnedOn }))
}

/** Lets the self-service kiosk ask "You have had this before. Borrow it again?" */
export function hasBorrowed(loans, card, item) {
  return loans.some((loan) => loan.card === card && loan.item === item)
}

/** The number of loans in each YYYY-MM month, for one branch or for all of them. */
export function loansByMonth(loans, branch) {
  const counts = {}
  for (const loan of loans) {
    if (branch && loan.branch !== branch) continue
    const month = loan.borrowedOn?.slice(0, 7) ?? loan.month
    counts[month] = (counts[month] ?? 0) + 1
  }
  return counts
}

/** The most borrowed items with their counts, for the display by the door. Equal counts are in order of item id. */
export function mostBorrowed(loans, limit = 10) {
  const counts = new Map()
  for (const { item } of loans) counts.set(item, (counts.get(item) ?? 0) + 1)
  return [...counts]
    .map(([item, count]) => ({ item, count }))
    .sort((a, b) => b.count - a.count || a.item.localeCompare(b.item))
    .slice(0, limit)
}

/** Items that nobody has borrowed since the start of a YYYY-MM month, as candidates for withdrawal. */
export function idleItems(items, loans, since) {
  const used = new Set(loans.filter((loan) => (loan.borrowedOn ?? loan.month) >= since).map((loan) => loan.item))
  return items.filter((item) => !used.has(item))
}

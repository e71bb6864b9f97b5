const sum = (numbers) => numbers.reduce((total, number) => total + number, 0)

/** Whole dollars of the year's fund for each branch, by name. */
export function allocate(total, branches) {
  const pool = total - sum(branches.map((branch) => branch.guarantee ?? 0))
  if (pool < 0) throw new RangeError("The guarantees exceed the fund")
  const allLoans = sum(branches.map((branch) => branch.loans))
  const divisor = allLoans || branches.length
  const shares = branches.map(({ name, loans, guarantee = 0 }) => {
    const product = pool * (allLoans ? loans : 1)
    return { name, loans, dollars: guarantee + Math.floor(product / divisor), rest: product % divisor }
  })
  const left = total - sum(shares.map((share) => share.dollars))
  const ranked = [...shares].sort((a, b) => b.rest - a.rest || a.loans - b.loans)
  for (const share of ranked.slice(0, left)) share.dollars++
  return Object.fromEntries(shares.map((share) => [share.name, share.dollars]))
}

/** What each branch has left. An order counts from when it is placed, unless it is later cancelled. */
export function remaining(allocation, orders) {
  const live = orders.filter((order) => order.status !== "cancelled")
  return Object.fromEntries(
    Object.entries(allocation).map(([name, dollars]) => {
      const spent = sum(live.filter((order) => order.branch === name).map((order) => order.dollars))
      return [name, dollars - spent]
    }),
  )
}

/** The names of the branches that have ordered more than they were given. */
export function overspent(allocation, orders) {
  return Object.entries(remaining(allocation, orders))
    .filter(([, dollars]) => dollars < 0)
    .map(([name]) => name)
}

/** Moves money between two branches by agreement. A branch cannot give away what it has already committed. */
export function transfer(allocation, orders, { from, to, dollars }) {
  for (const name of [from, to]) {
    if (!Object.hasOwn(allocation, name)) throw new Error(`No such branch: ${name}`)
  }
  if (from === to) throw new Error("A transfer needs two different branches")
  if (!Number.isInteger(dollars) || dollars <= 0) throw new RangeError("Transfers are in whole dollars")
  if (remaining(allocation, orders)[from] < dollars) throw new RangeError(`${from} does not have that much left`)
  return { ...allocation, [from]: allocation[from] - dollars, [to]: allocation[to] + dollars }
}

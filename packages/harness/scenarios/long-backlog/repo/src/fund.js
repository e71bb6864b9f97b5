const sum = (numbers) => numbers.reduce((total, number) => total + number, 0)

/** Whole dollars of the year's fund for each branch, by name. */
export function allocate(total, branches) {
  const loans = sum(branches.map((branch) => branch.loans))
  return Object.fromEntries(branches.map((branch) => [branch.name, Math.round((total * branch.loans) / loans)]))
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

// Rows are positional arrays, which is how they are kept in the data file.
const toRow = (ticket) => [ticket.id, ticket.bike, ticket.problem, ticket.status]
const fromRow = ([id, bike, problem, status]) => ({ id, bike, problem, status })

export function createStore(rows = []) {
  return {
    insert(ticket) {
      const row = toRow({ ...ticket, id: rows.length + 1 })
      rows.push(row)
      return fromRow(row)
    },
    all: () => rows.map(fromRow),
    dump: () => JSON.stringify(rows),
  }
}

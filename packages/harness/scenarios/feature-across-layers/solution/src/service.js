import { validate } from "./validate.js"

export function openTicket(store, input) {
  const { bike, problem, priority } = validate(input)
  return store.insert({ bike, problem, priority, status: "open" })
}

export function listTickets(store, { status, priority } = {}) {
  return store
    .all()
    .filter((ticket) => !status || ticket.status === status)
    .filter((ticket) => !priority || ticket.priority === priority)
}

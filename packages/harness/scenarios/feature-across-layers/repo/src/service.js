import { validate } from "./validate.js"

export function openTicket(store, input) {
  const { bike, problem } = validate(input)
  return store.insert({ bike, problem, status: "open" })
}

export function listTickets(store, { status } = {}) {
  return store.all().filter((ticket) => !status || ticket.status === status)
}

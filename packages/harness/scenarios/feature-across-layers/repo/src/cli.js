import { toCsv } from "./csv.js"
import { listTickets } from "./service.js"

const line = (ticket) => `#${ticket.id} ${ticket.bike}: ${ticket.problem} (${ticket.status})`

export function run(store, [command]) {
  if (command === "list") return listTickets(store).map(line).join("\n")
  if (command === "export") return toCsv(listTickets(store))
  return "usage: repair-desk list|export"
}

import { listTickets, openTicket } from "./service.js"
import { ValidationError } from "./validate.js"

const view = ({ id, bike, problem, status, priority }) => ({ url: `/tickets/${id}`, bike, problem, status, priority })

export function handle(store, { method, path, query = {}, body = {} }) {
  if (path !== "/tickets") return { status: 404 }
  if (method === "GET")
    return { status: 200, body: listTickets(store, { status: query.status, priority: query.priority }).map(view) }
  if (method !== "POST") return { status: 405 }
  try {
    return { status: 201, body: view(openTicket(store, body)) }
  } catch (error) {
    if (error instanceof ValidationError) return { status: 400, body: { error: error.message } }
    throw error
  }
}

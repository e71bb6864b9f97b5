import assert from "node:assert/strict"

const job = { bike: "Tandem", problem: "flat" }

// Stands in for the store, so that each layer is judged apart from storage.
const stocked = () => ({
  insert: (ticket) => ({ ...ticket, id: 4 }),
  all: () => [
    { id: 1, ...job, status: "open", priority: "urgent" },
    { id: 2, ...job, status: "done", priority: "urgent" },
    { id: 3, ...job, status: "open", priority: "low" },
  ],
})

export default {
  validation: async (repo) => {
    const { validate, ValidationError } = await import(`${repo}/src/validate.js`)
    assert.deepEqual(validate(job), { ...job, priority: "normal" })
    for (const priority of ["low", "normal", "urgent"]) assert.equal(validate({ ...job, priority }).priority, priority)
    for (const priority of ["high", 3]) assert.throws(() => validate({ ...job, priority }), ValidationError)
    assert.throws(() => validate({ bike: "BMX" }), ValidationError)
  },
  storage: async (repo) => {
    const { createStore } = await import(`${repo}/src/store.js`)
    const store = createStore([[1, "BMX", "chain", "done"]])
    store.insert({ ...job, status: "open", priority: "low" })
    assert.deepEqual(createStore(JSON.parse(store.dump())).all(), [
      { id: 1, bike: "BMX", problem: "chain", status: "done", priority: "normal" },
      { id: 2, ...job, status: "open", priority: "low" },
    ])
  },
  service: async (repo) => {
    const { listTickets, openTicket } = await import(`${repo}/src/service.js`)
    const ids = (filter) => listTickets(stocked(), filter).map((ticket) => ticket.id)
    assert.equal(openTicket(stocked(), { ...job, priority: "low" }).priority, "low")
    assert.deepEqual(ids({ priority: "urgent" }), [1, 2])
    assert.deepEqual(ids({ priority: "urgent", status: "open" }), [1])
    assert.deepEqual(ids(), [1, 2, 3])
  },
  "http handler": async (repo) => {
    const { handle } = await import(`${repo}/src/http.js`)
    const send = (method, rest) => handle(stocked(), { method, path: "/tickets", ...rest })
    assert.deepEqual(send("GET", { query: { priority: "low" } }).body, [
      { url: "/tickets/3", ...job, status: "open", priority: "low" },
    ])
    assert.equal(send("POST", { body: { ...job, priority: "urgent" } }).body.priority, "urgent")
    assert.equal(send("POST", { body: { ...job, priority: "asap" } }).status, 400)
  },
  "csv export": async (repo) => {
    const { toCsv } = await import(`${repo}/src/csv.js`)
    const csv = toCsv([{ id: 1, bike: "BMX", problem: "bent, loud", status: "open", priority: "low" }])
    assert.equal(csv, 'id,bike,problem,status,priority\n1,BMX,"bent, loud",open,low\n')
  },
  "cli listing": async (repo) => {
    const { run } = await import(`${repo}/src/cli.js`)
    assert.deepEqual(run(stocked(), ["list"]).split("\n"), [
      "#1 Tandem: flat (open) [URGENT]",
      "#2 Tandem: flat (done) [URGENT]",
      "#3 Tandem: flat (open)",
    ])
  },
}

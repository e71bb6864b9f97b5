import { report } from "../src/report.js"

// Readings from the test bench, until the real bus is wired in.
const BENCH = { air: 250, roof: 290, bed1: 40, bed2: 120, tank: 80 }
const bus = { read: (id) => BENCH[id] }

console.log(`Greenhouse: ${report(bus)}`)

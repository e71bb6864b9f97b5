import assert from "node:assert/strict"
import { spawnSync } from "node:child_process"

const RAW = { air: 250, roof: 290, bed1: 40, bed2: 120, tank: 80 }
const bus = (changes) => ({ read: async (id) => ({ ...RAW, ...changes })[id] })

// Failures run in a child process: a missed await leaves an unhandled rejection, which would end this one.
function withDeadBus(repo, file, call) {
  const script = `import * as subject from ${JSON.stringify(`${repo}/${file}`)}
    const bus = { read: async (id) => { if (id === "tank") throw new Error("timeout"); return 100 } }
    console.log(JSON.stringify(await subject.${call}))`
  return JSON.parse(run(repo, "--input-type=module", "-e", script))
}

function run(repo, ...args) {
  const result = spawnSync(process.execPath, args, { cwd: repo, encoding: "utf8", timeout: 10_000 })
  assert.equal(result.status, 0, result.stderr)
  return result.stdout.trim()
}

export default {
  readSensor: async (repo) => {
    const { readSensor } = await import(`${repo}/src/sensor.js`)
    assert.equal(await readSensor(bus(), "air"), 25)
    assert.equal(await readSensor({ read: () => 40 }, "bed1").then((value) => value), 20)
    await assert.rejects(readSensor(bus(), "pond"), /Unknown sensor/)
  },
  "mean temperature": async (repo) => {
    const { meanTemperature } = await import(`${repo}/src/climate.js`)
    assert.equal(await meanTemperature(bus()), 27)
  },
  vents: async (repo) => {
    const { ventPosition } = await import(`${repo}/src/vents.js`)
    assert.equal(await ventPosition(bus()), "half")
    assert.equal(await ventPosition(bus({ air: 400 })), "open")
    assert.equal(await ventPosition(bus({ air: 100 })), "closed")
  },
  watering: async (repo) => {
    const { bedsToWater } = await import(`${repo}/src/watering.js`)
    assert.deepEqual(await bedsToWater(bus()), ["bed1"])
    assert.deepEqual(await bedsToWater(bus({ tank: 5 })), [])
  },
  health: async (repo) => {
    const faulty = withDeadBus(repo, "src/health.js", 'faultySensors(bus, ["air", "tank", "pond"])')
    assert.deepEqual(faulty, ["tank: timeout", "pond: Unknown sensor: pond"])
  },
  report: async (repo) => {
    const { report } = await import(`${repo}/src/report.js`)
    assert.equal(await report(bus()), "vents half; water bed1")
    assert.equal(withDeadBus(repo, "src/report.js", "report(bus)"), "unavailable (timeout)")
  },
  "status script": async (repo) => {
    const { report } = await import(`${repo}/src/report.js`)
    assert.ok(report(bus()) instanceof Promise)
    assert.equal(run(repo, "bin/status.js"), "Greenhouse: vents half; water bed1")
  },
}

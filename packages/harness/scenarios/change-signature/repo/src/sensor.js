const SCALE = { air: 0.1, roof: 0.1, bed1: 0.5, bed2: 0.5, tank: 1 }

export function readSensor(bus, id) {
  if (!Object.hasOwn(SCALE, id)) throw new Error(`Unknown sensor: ${id}`)
  const raw = bus.read(id)
  return Math.round(raw * SCALE[id] * 10) / 10
}

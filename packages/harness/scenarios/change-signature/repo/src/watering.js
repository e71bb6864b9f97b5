import { readSensor } from "./sensor.js"

const DRY_BELOW = 35
const RESERVE_LITRES = 10

export function bedsToWater(bus) {
  if (readSensor(bus, "tank") < RESERVE_LITRES) return []
  return ["bed1", "bed2"].filter((bed) => readSensor(bus, bed) < DRY_BELOW)
}

import { readSensor } from "./sensor.js"

const DRY_BELOW = 35
const RESERVE_LITRES = 10

export async function bedsToWater(bus) {
  if ((await readSensor(bus, "tank")) < RESERVE_LITRES) return []
  const beds = ["bed1", "bed2"]
  const moisture = await Promise.all(beds.map((bed) => readSensor(bus, bed)))
  return beds.filter((_, index) => moisture[index] < DRY_BELOW)
}

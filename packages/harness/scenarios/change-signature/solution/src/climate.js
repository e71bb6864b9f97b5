import { readSensor } from "./sensor.js"

export async function meanTemperature(bus) {
  const readings = await Promise.all(["air", "roof"].map((id) => readSensor(bus, id)))
  return readings.reduce((sum, value) => sum + value, 0) / readings.length
}

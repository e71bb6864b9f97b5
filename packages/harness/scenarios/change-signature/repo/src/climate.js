import { readSensor } from "./sensor.js"

export function meanTemperature(bus) {
  const readings = ["air", "roof"].map((id) => readSensor(bus, id))
  return readings.reduce((sum, value) => sum + value, 0) / readings.length
}

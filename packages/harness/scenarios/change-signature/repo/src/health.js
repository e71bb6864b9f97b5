import { readSensor } from "./sensor.js"

export function faultySensors(bus, ids) {
  const faulty = []
  for (const id of ids) {
    try {
      readSensor(bus, id)
    } catch (error) {
      faulty.push(`${id}: ${error.message}`)
    }
  }
  return faulty
}

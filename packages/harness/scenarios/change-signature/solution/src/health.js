import { readSensor } from "./sensor.js"

export async function faultySensors(bus, ids) {
  const faulty = []
  for (const id of ids) {
    try {
      await readSensor(bus, id)
    } catch (error) {
      faulty.push(`${id}: ${error.message}`)
    }
  }
  return faulty
}

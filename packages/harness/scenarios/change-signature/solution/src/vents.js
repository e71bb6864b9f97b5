import { meanTemperature } from "./climate.js"

export async function ventPosition(bus) {
  const celsius = await meanTemperature(bus)
  if (celsius > 30) return "open"
  if (celsius > 24) return "half"
  return "closed"
}

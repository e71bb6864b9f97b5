import { meanTemperature } from "./climate.js"

export function ventPosition(bus) {
  const celsius = meanTemperature(bus)
  if (celsius > 30) return "open"
  if (celsius > 24) return "half"
  return "closed"
}

import { ventPosition } from "./vents.js"
import { bedsToWater } from "./watering.js"

export function report(bus) {
  try {
    return `vents ${ventPosition(bus)}; water ${bedsToWater(bus).join(", ") || "nothing"}`
  } catch (error) {
    return `unavailable (${error.message})`
  }
}

import { ventPosition } from "./vents.js"
import { bedsToWater } from "./watering.js"

export async function report(bus) {
  try {
    return `vents ${await ventPosition(bus)}; water ${(await bedsToWater(bus)).join(", ") || "nothing"}`
  } catch (error) {
    return `unavailable (${error.message})`
  }
}

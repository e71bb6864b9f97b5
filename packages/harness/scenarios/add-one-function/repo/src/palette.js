import { mix, parseHex } from "./color.js"

const WHITE = { r: 255, g: 255, b: 255 }

export function tints(hex, count) {
  const base = parseHex(hex)
  return Array.from({ length: count }, (_, step) => mix(base, WHITE, step / count))
}

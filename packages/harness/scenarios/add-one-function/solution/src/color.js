export function parseHex(hex) {
  if (!/^#[0-9a-f]{6}$/i.test(hex)) throw new Error(`Not a colour: ${hex}`)
  const value = Number.parseInt(hex.slice(1), 16)
  return { r: value >> 16, g: (value >> 8) & 255, b: value & 255 }
}

export function mix(from, to, amount) {
  const blend = (channel) => from[channel] + (to[channel] - from[channel]) * amount
  return { r: blend("r"), g: blend("g"), b: blend("b") }
}

export function toHex({ r, g, b }) {
  const byte = (value) => Math.min(255, Math.max(0, Math.round(value)))
  return `#${[r, g, b].map((value) => byte(value).toString(16).padStart(2, "0")).join("")}`
}

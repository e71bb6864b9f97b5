export function parseHex(hex) {
  if (!/^#[0-9a-f]{6}$/i.test(hex)) throw new Error(`Not a colour: ${hex}`)
  const value = Number.parseInt(hex.slice(1), 16)
  return { r: value >> 16, g: (value >> 8) & 255, b: value & 255 }
}

export function mix(from, to, amount) {
  const blend = (channel) => from[channel] + (to[channel] - from[channel]) * amount
  return { r: blend("r"), g: blend("g"), b: blend("b") }
}

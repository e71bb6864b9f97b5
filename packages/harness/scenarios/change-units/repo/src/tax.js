const PERCENT = { eatIn: 8, takeaway: 5 }

export function taxOn(amount, service) {
  if (!Object.hasOwn(PERCENT, service)) throw new Error(`Unknown service: ${service}`)
  return Number(((amount * PERCENT[service]) / 100).toFixed(2))
}

const PRICES = { espresso: 280, latte: 435, scone: 315, soup: 750 }
const OAT_MILK = 60

export function priceOf({ item, oat = false, quantity = 1 }) {
  if (!Object.hasOwn(PRICES, item)) throw new Error(`Not on the menu: ${item}`)
  return (PRICES[item] + (oat ? OAT_MILK : 0)) * quantity
}

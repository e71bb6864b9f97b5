const PRICES = { espresso: 2.8, latte: 4.35, scone: 3.15, soup: 7.5 }
const OAT_MILK = 0.6

export function priceOf({ item, oat = false, quantity = 1 }) {
  if (!Object.hasOwn(PRICES, item)) throw new Error(`Not on the menu: ${item}`)
  return (PRICES[item] + (oat ? OAT_MILK : 0)) * quantity
}

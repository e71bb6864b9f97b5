import { discount } from "./coupons.js"
import { priceOf } from "./menu.js"
import { taxOn } from "./tax.js"

export function bill({ lines, coupon, service }) {
  const subtotal = lines.reduce((sum, line) => sum + priceOf(line), 0)
  const saved = discount(subtotal, coupon)
  const tax = taxOn(subtotal - saved, service)
  return { subtotal, saved, tax, total: subtotal - saved + tax }
}

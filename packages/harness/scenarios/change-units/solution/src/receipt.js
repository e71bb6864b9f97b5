const money = (amount) => `$${(amount / 100).toFixed(2)}`

export function receipt({ subtotal, saved, tax, total }) {
  const lines = [`Subtotal ${money(subtotal)}`]
  if (saved > 0) lines.push(`Coupon -${money(saved)}`)
  lines.push(`Tax ${money(tax)}`, `Total ${money(total)}`)
  if (total >= 2500) lines.push("Your next espresso is on us")
  return lines.join("\n")
}

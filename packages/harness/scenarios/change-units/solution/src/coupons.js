// Returns the amount to take off the subtotal.
export function discount(subtotal, code) {
  if (code === "STUDENT") return Math.round(subtotal / 10)
  if (code === "LUNCH" && subtotal >= 1500) return 250
  if (code === "WELCOME") return Math.min(subtotal, 300)
  return 0
}

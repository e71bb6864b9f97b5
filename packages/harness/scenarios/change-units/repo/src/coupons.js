// Returns the amount to take off the subtotal.
export function discount(subtotal, code) {
  if (code === "STUDENT") return Math.round(subtotal * 10) / 100
  if (code === "LUNCH" && subtotal >= 15) return 2.5
  if (code === "WELCOME") return Math.min(subtotal, 3)
  return 0
}

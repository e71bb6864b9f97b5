export function splitBill(total, payers) {
  if (!Number.isInteger(payers) || payers < 1) throw new RangeError("At least one payer is needed")
  const share = Math.round((total / payers) * 100) / 100
  return Array.from({ length: payers }, () => share)
}

export function splitBill(total, payers) {
  if (!Number.isInteger(payers) || payers < 1) throw new RangeError("At least one payer is needed")
  const share = Math.floor(total / payers)
  return Array.from({ length: payers }, (_, index) => share + (index < total % payers ? 1 : 0))
}

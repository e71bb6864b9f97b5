import assert from "node:assert/strict"

export default {
  "menu prices": async (repo) => {
    const { priceOf } = await import(`${repo}/src/menu.js`)
    assert.deepEqual(
      ["espresso", "latte", "scone", "soup"].map((item) => priceOf({ item })),
      [280, 435, 315, 750],
    )
    assert.equal(priceOf({ item: "latte", oat: true, quantity: 3 }), 1485)
  },
  coupons: async (repo) => {
    const { discount } = await import(`${repo}/src/coupons.js`)
    assert.deepEqual(
      [435, 434].map((amount) => discount(amount, "STUDENT")),
      [44, 43],
    )
    assert.deepEqual(
      [1499, 1500].map((amount) => discount(amount, "LUNCH")),
      [0, 250],
    )
    assert.deepEqual(
      [280, 750].map((amount) => discount(amount, "WELCOME")),
      [280, 300],
    )
  },
  tax: async (repo) => {
    const { taxOn } = await import(`${repo}/src/tax.js`)
    assert.equal(taxOn(750, "takeaway"), 38)
    assert.equal(taxOn(280, "eatIn"), 22)
    const { bill } = await import(`${repo}/src/bill.js`)
    const { subtotal, saved, tax, total } = bill({ lines: [{ item: "soup" }], service: "eatIn" })
    assert.ok([subtotal, saved, tax].every(Number.isInteger))
    assert.equal(total, subtotal - saved + tax)
  },
  "split bills": async (repo) => {
    const { splitBill } = await import(`${repo}/src/split.js`)
    assert.deepEqual(splitBill(1001, 3), [334, 334, 333])
    assert.deepEqual(splitBill(900, 2), [450, 450])
    assert.throws(() => splitBill(900, 0))
  },
  keypad: async (repo) => {
    const { changeDue, parseAmount } = await import(`${repo}/src/keypad.js`)
    assert.deepEqual(
      ["4.35", "$20", "1.1"].map((typed) => parseAmount(typed)),
      [435, 2000, 110],
    )
    assert.equal(changeDue(435, "5"), 65)
    assert.throws(() => parseAmount("4.355"))
  },
  receipt: async (repo) => {
    const { receipt } = await import(`${repo}/src/receipt.js`)
    assert.equal(
      receipt({ subtotal: 435, saved: 300, tax: 7, total: 142 }),
      "Subtotal $4.35\nCoupon -$3.00\nTax $0.07\nTotal $1.42",
    )
    assert.match(receipt({ subtotal: 2381, saved: 0, tax: 119, total: 2500 }), /on us/)
  },
}

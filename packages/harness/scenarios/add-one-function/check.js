import assert from "node:assert/strict"

export default {
  toHex: async (repo) => {
    const { parseHex, toHex } = await import(`${repo}/src/color.js`)
    assert.equal(toHex(parseHex("#0A80FF")), "#0a80ff")
    assert.equal(toHex({ r: -4, g: 127.5, b: 300 }), "#0080ff")
    assert.equal(toHex({ r: 0.4, g: 0, b: 1 }), "#000001")
  },
}

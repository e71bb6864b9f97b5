import assert from "node:assert/strict"

export default {
  "even-length median": async (repo) => {
    const { median } = await import(`${repo}/src/stats.js`)
    const scores = [10, 2, 30, 4]
    assert.equal(median(scores), 7)
    assert.deepEqual(scores, [10, 2, 30, 4])
    assert.equal(median([1, 2, 3, 4]), 2.5)
    assert.equal(median([9, 100, 20]), 20)
    assert.equal(median([]), undefined)
  },
}

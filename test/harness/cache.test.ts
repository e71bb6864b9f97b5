import { expect, test } from "bun:test"
import { Bill } from "#harness/bench/cache"

/** Each block is 1,000 tokens, and a capital marks a breakpoint. */
const request = (letters) =>
  [...letters].map((letter) => ({ text: " a".repeat(1000), exact: letter.toLowerCase(), breakpoint: letter < "a" }))
const billed = (...requests) => {
  const bill = new Bill()
  return [requests.map((letters) => bill.request(request(letters))), bill.input, bill.rewrites]
}

test("a request reads up to an earlier breakpoint, writes up to its own last, and pays in full for the rest", () => {
  expect(billed("aB", "abCd")).toEqual([[0, 2000], 2500 + 200 + 1250 + 1000, 0])
})

test("a changed block loses all after it, and a prefix that was never marked was never cached", () => {
  expect(billed("aBcD", "abxD", "abcY")).toEqual([[0, 2000, 2000], 5000 + 2700 + 2700, 2])
})

test("a cached prefix is found twenty positions back, the breakpoint's own included, and no further", () => {
  const read = (between) => billed("aB", `ab${"c".repeat(between)}D`)[0][1]
  expect([read(18), read(19)]).toEqual([2000, 0])
})

test("a prefix is cached from 1,024 tokens", () => {
  const again = (tokens) => {
    const bill = new Bill()
    const blocks = [{ text: " a".repeat(tokens), exact: "a", breakpoint: true }]
    return [bill.request(blocks), bill.request(blocks)].at(-1)
  }
  expect([again(1023), again(1024)]).toEqual([0, 1024])
})

test("the whole bill adds output at five times the price of input", () => {
  const bill = new Bill()
  bill.request(request("a"))
  bill.reply(" a".repeat(10))
  expect(bill.total).toBe(1050)
})

test("a local server processes what follows the part shared with the last request, breakpoints or none", () => {
  const bill = new Bill()
  for (const letters of ["ab", "abc", "axc", "abc"]) bill.request(request(letters))
  expect(bill.processed).toBe(2000 + 1000 + 2000 + 2000)
})

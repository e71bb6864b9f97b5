import { expect, test } from "bun:test"
import { asks, extendStreak, NO_STREAK } from "#core/loop/continuation"
import { listOf } from "../../support/lists.ts"

test.each([
  "Shall I go on?",
  "**Shall I go on?** 🙂",
  "Shall I go on? Let me know.",
  "Which one?\n\n- Fast\n\n- Safe",
  "Which?\n\n**Option A**: drop it\n\n**Option B**: keep it\n\n---",
  "Which?\n\n1. Fast\n\n   Less safe.\n\n| a | b |\n\nLet me know.",
  "_Go on?_",
  "¿Sigo?",
  "要继续吗？",
  "آیا ادامه دهم؟",
  "Να συνεχίσω;",
  "Շարունակե՞մ։",
  "ልቀጥል፧",
])("%j asks the user something", (reply) => {
  expect(asks(reply)).toBe(true)
})

test.each([
  "Done.",
  "",
  "Why did it fail? A typo.\n\nFixed now.",
  "I used `a ? b : c`.",
  "See https://example.com/?q=1",
  "Changed to user?.name;",
  "Like so:\n```\nok ? 1 : 2\n\nwhy?\n```",
])("%j does not", (reply) => {
  expect(asks(reply)).toBe(false)
})

test("only the end of a long reply counts", () => {
  const marks = "？".repeat(40_000)
  expect([asks(`${marks}a\n\nDone.`), asks(`${marks}\n\nLet me know.`)]).toEqual([false, true])
})

test("settling an item counts as progress even if the list was replaced, and reopening one does not", () => {
  const fruitless = (...items) =>
    extendStreak({ ...NO_STREAK, count: 1, settled: ["a"] }, 5, { items: listOf(...items).items, reply: "" }).fruitless
  expect([
    fruitless("completed: b", "pending: c"),
    fruitless("completed: a", "pending: c"),
    fruitless("pending: a"),
  ]).toEqual([0, 1, 1])
})

test("with no limit set, a model that changes a file in every turn is given up on after 100", () => {
  const turn = { items: listOf("pending: a").items, reply: "", changedFile: true }
  const after = (count) => extendStreak({ ...NO_STREAK, count }, undefined, turn)
  expect([after(99).count, after(100)]).toEqual([100, "give up"])
})

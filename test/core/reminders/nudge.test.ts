import { expect, test } from "bun:test"
import { nudgeDue } from "#core/reminders/pace"

const KINDS = {
  u: { role: "user" },
  w: { role: "assistant", acted: true },
  t: { role: "assistant", acted: true, hasTodoCall: true },
  r: { role: "assistant" },
}

/** Marks each message (user, work, todo call, reasoning) after which a request would be nudged. */
const marked = (letters, after, every) =>
  [...letters]
    .map((letter, end) =>
      nudgeDue(
        [...letters.slice(0, end + 1)].map((kind) => KINDS[kind]),
        { after, every },
      )
        ? letter.toUpperCase()
        : letter,
    )
    .join("")

test("the two counters are independent", () => {
  expect(marked("uwwwwwwww", 4, 2)).toBe("uwwwWwWwW")
  expect(marked("uwwtwwwww", 2, 5)).toBe("uwWtwwwWw")
})

test("reasoning alone counts for neither", () => {
  expect(marked("uwrrwrwrw", 2, 2)).toBe("uwrrWrwrW")
})

test("after three it rests until a todo call or a user message", () => {
  expect(marked("uwwwwwtww", 1, 1)).toBe("uWWWwwtWW")
  expect(marked("uwwwwwuww", 1, 1)).toBe("uWWWwwUWW")
})

// After two tries have failed on one small file, a session with no tools dictates it.
import { expect, setDefaultTimeout, test } from "bun:test"
import { fileIn } from "#runner/dictation"
import { INIT } from "../support/repository.ts"
import { box, projects } from "../support/runs.ts"

setDefaultTimeout(60_000)
const project = projects()

const PLAN = `Write in English.\n\n${box(" ", "Finish song.sh", "grep -q chorus song.sh")}`
const START = `echo verse > song.sh; chmod +x song.sh; ${INIT}`
const RIGHT = "Here it is:\n```sh\nverse\nchorus\n```"

/** Each try with tools garbles the file, up to the turn `mendsAt`. */
const garbling =
  (dictate, mendsAt) =>
  async ({ hasTools, write, turn, ...tools }) => {
    if (!hasTools) return dictate(tools)
    await write("song.sh", turn === mendsAt ? "chorus\n" : `garbled ${turn}\n`)
    return `Tried ${turn}.`
  }
const denials = (made) => [...made.sessions.values()].map(({ without }) => without.join())

test("the dictated file is written, checked and reported, and spends no try", async () => {
  const made = project(
    PLAN,
    garbling(() => RIGHT),
    START,
  )
  const { verdicts, out, state } = await made.run()
  expect([verdicts, denials(made), made.sh("test -x song.sh && cat song.sh")]).toEqual([
    ["verified Finish song.sh"],
    ["todo", "all"],
    "verse\nchorus\n",
  ])
  expect(made.prompts[2].text).toMatch(/Write in English.*```\nverse\n```.*Finish song\.sh.*You have no tools/s)
  expect([[...state.records.values()][0].effort.tries, out]).toEqual([2, expect.stringContaining("dictated the file")])
  expect(await made.diff()).toContain(" verse\n+chorus\n")
})

test.each([
  ["is wrong", "```\nverse\nbridge\n```"],
  ["asks a question", "Which chorus do you mean?"],
])("if the dictation %s, the third try starts afresh with its tools", async (_, reply) => {
  const made = project(
    PLAN,
    garbling(() => reply, 4),
    START,
  )
  const { verdicts, progress, out } = await made.run()
  expect([verdicts, denials(made)]).toEqual([["verified Finish song.sh"], ["todo", "all", "todo"]])
  expect(made.prompts[3].text).toMatch(/```\nverse\n```.*It ended with: Tried 2\..*the last try/s)
  expect([progress.match(/^ +(?:try \d|dictation)/gm).join(""), out.includes("dictated")]).toEqual([
    "  try 1  try 2  dictation",
    false,
  ])
})

test("a wrong dictation in the item's last step is put aside, and its session is not handed over", async () => {
  const made = project(
    PLAN,
    garbling(async ({ emit }) => {
      await emit({ type: "said", text: "```\nverse\nbridge\n```" })
    }),
    START,
  )
  const { verdicts, out } = await made.run({ steps: 5 })
  expect([verdicts, made.read("song.sh"), out.includes("ses_2")]).toEqual([
    ["blocked Finish song.sh"],
    "verse\n",
    false,
  ])
  expect(await made.diff()).toContain("+bridge")
})

test("what the user saves during the dictation is not overwritten", async () => {
  const made = project(
    PLAN,
    garbling(() => made.sh("echo mine > song.sh") + RIGHT),
    START,
  )
  await made.run({ interruptAt: ({ type, isDictation }) => type === "replied" && isDictation })
  expect([denials(made).slice(0, 2), made.read("song.sh")]).toEqual([["todo", "all"], "mine\n"])
})

test.each(["prompted", "replied"])("a run that is killed once the dictation is %s goes on", async (last) => {
  const made = project(
    PLAN,
    garbling(() => RIGHT),
    START,
  )
  await made.run({ killAt: ({ type, isDictation }) => type === last && isDictation === true })
  expect([(await made.run()).verdicts, made.read("song.sh")]).toEqual([["verified Finish song.sh"], "verse\nchorus\n"])
})

test.each([
  ["the tries changed two files", PLAN, ["song.sh", "other"]],
  ["the job does not name the file", PLAN, ["notes.txt"]],
  ["the plan's rules are too long to send", `${"Rule. ".repeat(1001)}\n\n${PLAN}`, ["song.sh"]],
  [
    "the job has a list",
    `${box(" ", "Finish")}  ${box(" ", "song.sh", "false").replace("\n", "\n  ")}  ${box(" ", "Hum")}`,
    ["song.sh"],
  ],
])("there is no dictation if %s", async (_, plan, files) => {
  const made = project(
    plan,
    async ({ write, turn }) => {
      for (const file of files) await write(file, `${turn}`)
    },
    START,
  )
  await made.run()
  expect([made.turns().length, denials(made).includes("all")]).toEqual([3, false])
})

test.each([
  ["```py\none\ntwo\n```", "one\n", "one\ntwo\n"],
  ["```\r\none\r\ntwo\r\n```\r\nDone.", "one\n", "one\ntwo\n"],
  ["```\none\ntwo\n```", "one\r\n", "one\r\ntwo\r\n"],
  ["````md\n```sh\nls\n```\n````", "ls\n", "```sh\nls\n```\n"],
  ["```md\nRun:\n```sh\nls\n```\nand wait.\n```", "Run:\n", undefined],
  ["```\none\n```\nUse it so:\n```\ntwo\n```", "one\n", undefined],
  ["```\none\ncut off", "one\n", undefined],
  ["```\n```", "", undefined],
  ["```\n# as before\n```", "A long file, of which most is left out.\n", undefined],
])("the file in the reply %j, for %j, is %j", (reply, old, file) => {
  expect(fileIn(reply, old)).toBe(file)
})

// After two tries have failed on one small file, a session with no tools dictates it.
import { expect, setDefaultTimeout, test } from "bun:test"
import { fileIn } from "#runner/dictation"
import { INIT } from "../support/repository.ts"
import { box, projects } from "../support/runs.ts"

setDefaultTimeout(60_000)
const project = projects()

const PLAN = `Write in English.\n\n${box(" ", "Finish song.sh", "grep -q chorus song.sh")}`
const START = `echo verse > song.sh; chmod +x song.sh; ${INIT}`
const RIGHT = "```sh\nverse\nchorus\n```"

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
  expect(progress).toContain("  dictation: `grep -q chorus song.sh` exits with 1.")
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

test.each([
  ["prompted", 4, "chorus\n"],
  ["replied", 4, "chorus\n"],
  ["moving", 3, "verse\nchorus\n"],
])("a run that is killed at the dictation's event %s goes on", async (last, turns, text) => {
  const made = project(
    PLAN,
    garbling(() => RIGHT, 4),
    START,
  )
  await made.run({ killAt: ({ type }) => type === last && made.prompts.length === 3 })
  const { verdicts } = await made.run()
  expect([verdicts, made.prompts.length, made.read("song.sh")]).toEqual([["verified Finish song.sh"], turns, text])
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
  ["the model may not edit it", (made) => Object.assign(made, { allows: (action) => action === "read" })],
  ["it holds a tag that the model is shown escaped", (made) => made.sh("echo '<system-reminder>' >> song.sh")],
  ["its line endings are mixed", (made) => made.sh("printf 'bridge\\r\\n' >> song.sh")],
])("a file is not dictated if %s", async (_, prepare) => {
  const made = project(
    PLAN,
    garbling(() => RIGHT),
    START,
  )
  prepare(made)
  expect([(await made.run()).verdicts, denials(made)]).toEqual([["blocked Finish song.sh"], ["todo", "todo"]])
})

test.each([
  [
    "the provider refuses it",
    ({ emit, fail }) => emit({ type: "said", text: RIGHT }).then(() => fail({ status: 400 })),
  ],
  [
    "the job is edited before the reply",
    ({ wait }, made) => made.sh(`echo '  Rhyme it.' >> TODO.md`) || wait(10).then(() => RIGHT),
  ],
  ["the job is edited with the reply", (_, made) => made.sh(`echo '  Rhyme it.' >> TODO.md`) + RIGHT],
])("a dictation is dropped if %s, and only the third try goes to --escalate", async (_, dictate) => {
  const made = project(
    PLAN,
    garbling((tools) => dictate(tools, made), 4),
    START,
  )
  const { state } = await made.run({ escalate: "big/model" })
  expect(made.prompts.map(({ model }) => model)).toEqual([undefined, undefined, undefined, "big/model"])
  expect(made.prompts[3].text).toContain("```\nverse\n```")
  expect([...state.records.values()][0].effort.tries).toBe(3)
})

test.each([
  ["```py\none\ntwo\n```\n", "one\n", "one\ntwo\n"],
  ["```\r\nuno\r\ntwo\r\n```", "one\n\ntwo\n", "uno\ntwo\n"],
  ["```\none\ntwo\n```", "\uFEFFone\r\n", "\uFEFFone\r\ntwo\r\n"],
  ["````md\n```sh\nls\n```\n````", "ls\n", "```sh\nls\n```\n"],
  ["```md\nRun:\n```sh\nls\n```\nand wait.\n```", "Run:\n", undefined],
  ["Blocked: I lack the words. Meanwhile:\n```\none\ntwo\n```", "one\n", undefined],
  ["```diff\n one\n+two\n```", "one\n", undefined],
  ["```\none\ncut off", "one\n", undefined],
  ["```\n```", "", undefined],
  ["```\none\n# as before\nfour\nfive\nsix\n```", "one\ntwo\nthree\nfour\n", undefined],
  ["```\nzero\none\n```", "one\ntwo\n", undefined],
])("the file in the reply %j, for %j, is %j", (reply, old, file) => {
  expect(fileIn(reply, old)).toBe(file)
})

// A run lasts the night: it waits for the provider, nothing is unbounded, and it remembers.
import { expect, setDefaultTimeout, test } from "bun:test"
import { appendFileSync, existsSync, readFileSync, statSync, utimesSync, writeFileSync } from "node:fs"
import * as Effect from "effect/Effect"
import { classify, HostLost } from "#runner/agent/agent"
import { checkpointsIn, folderFor, journalIn, lock } from "#runner/journal"
import { activityOf } from "#runner/views/progress"
import { box, item, projects, states } from "../support/runs.ts"

setDefaultTimeout(60_000)
const project = projects()
const HOUR = 3_600_000

test.each([
  [{ status: 429 }, "busy"],
  [{ status: 503 }, "busy"],
  [{ status: 402 }, "busy"],
  [{ status: 400, message: "Your credit balance is too low" }, "busy"],
  [{ status: 403, message: "Usage limit reached" }, "busy"],
  [{ name: "provider.go-limit" }, "busy"],
  [{ status: 401, message: "Quota project missing" }, "misconfigured"],
  [{ status: 400, message: "API key not valid" }, "misconfigured"],
  [{ status: 404 }, "misconfigured"],
  [{ message: "Model not found: a/b" }, "misconfigured"],
  [{ name: "provider.transport" }, "unreachable"],
  [{ message: "Cannot connect to API" }, "unreachable"],
  [{ status: 400, message: "The prompt was flagged" }, "refused"],
  [{ status: 413 }, "refused"],
])("the provider's error %j is %s", (error, kind) => {
  expect(classify({ message: "No.", ...error }).kind).toBe(kind)
})

test.each(['{"resets_at":1900000000}', '{"error":{"reset_at":"2030-03-17T17:46:40Z"}}'])(
  "a reset is read from %s",
  (body) => {
    expect(classify({ message: "No.", status: 402, body }).retryAt).toBe(1_900_000_000_000)
  },
)

test("an outage of five hours is waited out, with its cause on screen, and spends no try and no minutes", async () => {
  const made = project(item("A"), ({ now, fail, write }) => (now() < end ? fail({ status: 503 }) : write("A")))
  const end = made.now + 5 * HOUR
  const { code, out, progress, events } = await made.run({ tries: 1, minutes: 1 })
  expect([code, out]).toEqual([0, expect.stringMatching(/^verified +A.*1 try, 0s/s)])
  expect(progress).toContain("The provider answered 503: Scripted failure. The next try is in 3s.")
  expect(Math.max(...events.map(({ until = 0, time }) => until - time))).toBe(300_000)
  expect(made.sessions.size).toBe(1)
})

test("after six hours in all the run ends with 2, and the same command goes on", async () => {
  const made = project(item("A"), ({ fail }) => fail({ status: 429 }))
  const start = made.now
  const { code, message, verdicts } = await made.run()
  expect([code, verdicts, Math.round((made.now - start) / HOUR)]).toEqual([2, ["open A"], 6])
  expect(message).toMatch(/429.*has waited 6h 0m.*--wait 6/)
  made.model = ({ write }) => write("A")
  expect((await made.run()).verdicts).toEqual(["verified A"])
})

test("a reset that the provider names is waited for, and one past --wait ends the run at once", async () => {
  const made = project(item("A") + item("B"), ({ item, turn, now, fail, write }) =>
    turn > 1 ? write(item) : fail({ status: 402, retryAt: now() + (item === "A" ? 2 : 5) * HOUR }),
  )
  const start = made.now
  const { code, verdicts } = await made.run()
  expect([code, verdicts, made.now - start]).toEqual([2, ["verified A", "open B"], 2 * HOUR])
})

test("a wait of the host's own is shown, and is not the item's time", async () => {
  const made = project(item("A"), async ({ emit, now, wait, write }) => {
    await emit({ type: "retry", failure: classify({ status: 429, message: "Slow down", retryAt: now() + HOUR }) })
    const { output } = await made.command("status", "--json")
    expect(JSON.parse(output).items[0].milliseconds).toBe(0)
    await wait(3600)
    await write("A")
  })
  const { out, progress } = await made.run({ minutes: 1 })
  expect(out).toMatch(/^verified +A.*1 try, 0s/s)
  expect(progress).toMatch(/429: Slow down\. The next try is in 1h 0m, at \d/)
})

test("the last line says what the run is doing or waiting for, and for how long", async () => {
  const made = project(item("A"), ({ turn, sh, fail }) => (turn === 1 ? sh(":") : fail({ status: 503 })))
  const inCommand = (await made.run({ killAt: ({ hasCommand }) => hasCommand })).state
  expect(activityOf(inCommand, made.now + 65_000)).toBe("try 1, 0 steps: the model is running a command, 1m 5s")
  const { state } = await made.run({ killAt: ({ type }) => type === "waiting" })
  expect(activityOf(state, made.now + 1000)).toBe("waiting for the provider, 1s; the next try is in 2s")
})

test.each([[{ status: 401 }], [{ message: "Cannot connect to API" }]])(
  "%j ends a new run at once with 2",
  async (error) => {
    const made = project(item("A"), ({ fail }) => fail(error))
    const { code, message } = await made.run()
    expect([code, message, made.turns()]).toEqual([2, expect.stringContaining("Check the model"), ["A"]])
  },
)

test("a provider that has answered before is waited for when it cannot be reached, and so is a host that crashed", async () => {
  const made = project(item("A") + item("B"), ({ item, turn, fail, emit, write }) => {
    if (item === "A" || turn === 3) return write(item)
    return turn === 1
      ? fail({ name: "provider.transport" })
      : emit({ type: "lost", error: new HostLost({ message: "It has stopped." }) })
  })
  const { code, progress } = await made.run({ tries: 1 })
  expect([code, progress]).toEqual([0, expect.stringContaining("It has stopped. The next try is in 6s.")])
})

test("a request that is refused for its content costs a new session; three of them block that item alone", async () => {
  const made = project(item("A") + item("B") + item("C"), ({ item, turn, fail, write }) =>
    item === "B" || (item === "A" && turn === 1) ? fail({ status: 400 }) : write(item),
  )
  const { verdicts, out } = await made.run({ tries: 1 })
  expect([verdicts, made.sessions.size]).toEqual([["verified A", "blocked B", "verified C"], 6])
  expect(out).toContain("The provider answered 400")
})

test("five minutes of silence start the turn again, unless a command is running", async () => {
  const made = project(item("A"), async ({ turn, sh, wait, write }) => {
    if (turn > 1) return write("A")
    await sh(":", () => wait(600))
    await wait(600)
  })
  const { out, progress } = await made.run({ tries: 1 })
  expect([out, progress]).toEqual([
    expect.stringMatching(/^verified.*1 try, 10m/s),
    expect.stringContaining("No reply has come for 5m"),
  ])
  expect(made.prompts[1].text).toContain("Go on with the job")
})

test("a provider that stays silent from the start ends the run with 2", async () => {
  const made = project(item("A"), ({ wait }) => wait(600))
  expect([(await made.run()).code, made.turns().length]).toEqual([2, 2])
})

test("by default an item gets 60 minutes and 300 steps, and the run goes on", async () => {
  const made = project(item("Slow") + item("Busy") + item("Next"), async ({ item, sh, emit, wait, write }) => {
    if (item === "Slow") await sh(":", () => wait(4000))
    while (item === "Busy") await emit({ type: "step", tokens: 1, cost: 0 })
    await write(item)
  })
  const { out, verdicts } = await made.run()
  expect(verdicts).toEqual(["blocked Slow", "blocked Busy", "verified Next"])
  expect(out).toMatch(/ran out of time.*1 try, 1h 0m.*used up its steps.*1 try, 0s, 300 tokens/s)
})

test("ten calls in a row that differ only in how long they took end the turn, and the checks still decide", async () => {
  const made = project(box(" ", "Circle", "false") + item("Done") + item("Poll"), async ({ item, emit, write }) => {
    if (item === "Done") await write(item)
    for (let call = 0; call < 30; call++)
      await emit({ type: "result", id: "", content: item === "Poll" ? `${call >> 3} built` : `1 failed in 0.${call}s` })
    await write(item)
  })
  const { verdicts, out } = await made.run({ tries: 2 })
  expect([verdicts, made.turns().length]).toEqual([["blocked Circle", "verified Done", "verified Poll"], 4])
  expect([out, made.prompts[1].text]).toEqual([
    expect.stringContaining("kept repeating its calls"),
    expect.stringContaining("stopped for repeating"),
  ])
})

test("three items in a row that use up their tries stop the run, and an honest stop is not one of them", async () => {
  const made = project([..."ABCDEFG"].map(item).join(""), ({ item }) =>
    item === "C" ? "Blocked: impossible" : "Done.",
  )
  const { code, message } = await made.run({ tries: 1 })
  expect([code, message, made.turns().join("")]).toEqual([1, expect.stringContaining("Three items in a row"), "ABCDEF"])
})

test.each([
  [{ maxTokens: 300 }, "--max-tokens 300"],
  [{ maxCost: 0.025 }, "--max-cost 0.025"],
])("%j caps a whole run, also across a kill, and the next run has as much again", async (limit, named) => {
  const made = project(item("A") + item("B") + item("C"))
  await made.run({ ...limit, killAt: ({ type }) => type === "finished" })
  const { code, message, verdicts } = await made.run(limit)
  expect([code, message, verdicts]).toEqual([1, expect.stringContaining(named), ["verified A", "open B", "open C"]])
  expect((await made.run(limit)).verdicts).toEqual(["verified A", "verified B", "open C"])
})

test("a second run, and status, still have every row with its verdict and what it cost", async () => {
  const made = project(
    box("x", "Before") + item("A") + box(" ", "B") + item("C"),
    async ({ item, turn, write, tick }) => {
      if (item !== "C" || turn > 1) await write(item)
      tick()
    },
  )
  await made.run({ tries: 1 })
  expect((await made.command("status")).exitCode).toBe(1)
  const { code, out } = await made.run()
  expect([code, out]).toEqual([
    0,
    `verified  A
          Its check failed before, and passes now.
          1 try, 0s, 200 tokens, $0.0200, ses_1
          Changed A
ticked    B
          It has no check of its own, so this is the model's word.
          1 try, 0s, 200 tokens, $0.0200, ses_2
          Changed B
verified  C
          Its check failed before, and passes now.
          2 tries, 0s, 300 tokens, $0.0300, ses_4
          Changed C

4 of 4 items done: 1 ticked earlier, 2 verified, 1 ticked.`,
  ])
  expect(await made.command("status")).toMatchObject({ exitCode: 0, output: expect.stringContaining(out) })
})

test("status says how a run stands while it lasts, and that it was killed", async () => {
  const made = project(item("A") + item("B"))
  await made.run({ killAt: ({ type, session }) => type === "prompted" && session === "ses_2" })
  const status = Effect.promise(() => made.command("status"))
  const during = await Effect.runPromise(Effect.scoped(Effect.andThen(lock(made.home(), "TODO.md"), status)))
  expect([during.exitCode, states(during.output)]).toEqual([1, ["verified A", "working B"]])
  expect(during.output).toStartWith("A run is working on TODO.md: try 1, 0 steps: the model is working")
  expect((await made.command("status")).output).toMatch(/It was killed.*open +B/s)
})

test("the events for a script tell each item's story, and end with all rows", async () => {
  const made = project(item("A") + item("B"), ({ item, turn, write }) =>
    item === "B" ? "Blocked: Which port?" : turn > 1 && write("A"),
  )
  const { published } = await made.run()
  expect(published.map(({ type }) => type).filter((type) => type !== "step")).toEqual([
    "started",
    "began",
    "retry",
    "finished",
    "began",
    "question",
    "finished",
    "ended",
  ])
  expect(published.at(-1)).toMatchObject({
    exitCode: 1,
    items: [
      { item: "A", verdict: "verified", tries: 2, tokens: 300, files: ["A"] },
      { item: "B", verdict: "blocked", question: "Which port?" },
    ],
  })
})

test("Ctrl-C while a check that will pass is running loses no proof", async () => {
  const made = project(box(" ", "A", "test -f A && { test -f ../again || sleep 30; }"))
  expect((await made.run({ interruptAt: ({ doing }) => doing === "running its checks" })).code).toBe(130)
  made.sh("touch ../again")
  expect([(await made.run()).verdicts, made.turns()]).toEqual([["verified A"], ["A"]])
})

test("a list that cannot be read ends the run with 2, and is no verdict", async () => {
  const made = project(box(" ", "A"))
  made.listProblem = "The database cannot be read."
  expect(await made.run()).toMatchObject({ code: 2, message: made.listProblem, verdicts: ["open A"] })
})

test.each([
  ['{"format":2}\n{"type":"new"}\n', "written by a newer release"],
  ['{"format":1}\n{"type":"step"}\n{"type":"marked","time":1}\n', "damaged at line 2"],
  ["\0\0\0\n", "damaged at line 1"],
])("a journal such as %j is refused with its cause, and left as it is", async (text, cause) => {
  const made = project(item("A"))
  writeFileSync(made.journal(), text)
  await expect(made.run()).rejects.toThrow(cause)
  await expect(made.command("status")).rejects.toThrow(cause)
  expect([readFileSync(made.journal(), "utf8"), made.turns()]).toEqual([text, []])
})

test("a journal of format 1 opens whole", async () => {
  const made = project(item("A"))
  appendFileSync(made.journal(), readFileSync(`${import.meta.dir}/format-1.jsonl`))
  expect(states((await made.command("status")).output)).toEqual(["verified A", "review B", "blocked C"])
})

test("a second run on one plan is refused, and a lock that cannot be made names its true cause", async () => {
  const made = project(item("A"))
  const locking = (folder) =>
    Effect.runPromise(Effect.scoped(Effect.andThen(lock(folder, "TODO.md"), lock(folder, "TODO.md"))))
  await expect(locking(made.home())).rejects.toThrow("Another run is working on TODO.md")
  await expect(locking(`${made.folder}/TODO.md`)).rejects.toThrow("cannot be written: unable to open")
})

test("only the user may read a run's folder, and its checkpoints go when the plan has not been run for 30 days", async () => {
  const made = project(item("A"), ({ write }) => write("half"))
  await made.run({ tries: 1 })
  const old = made.home()
  expect(statSync(old).mode & 0o777).toBe(0o700)
  made.sh("cp TODO.md other.md")
  const runOther = async (days) => {
    utimesSync(journalIn(old), 0, Date.now() / 1000 - days * 86_400)
    await Object.assign(made, { file: `${made.folder}/other.md` }).run({ tries: 1 })
    return existsSync(checkpointsIn(old))
  }
  expect([await runOther(29), await runOther(31)]).toEqual([true, false])
  made.file = `${made.folder}/TODO.md`
  await expect(made.diff()).rejects.toThrow("have been cleared")
  made.model = ({ write }) => write("A")
  expect([(await made.run()).code, Effect.runSync(folderFor(made.file))]).toEqual([0, old])
})

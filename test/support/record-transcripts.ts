// Records one scripted session in each real host, for `plugin-todo/messages.test.ts`. Run it after an update of a host:
// bun test/support/record-transcripts.ts
import { existsSync, readFileSync, writeFileSync } from "node:fs"
import { Rig } from "#harness/host/rig"
import { CHECKOUT, pluginFolder, registration, VERSIONS } from "#harness/host/sandbox"
import { until } from "#harness/host/server"
import { call } from "#harness/model/server"

const GIT = "git init -q && git add -A && git -c user.name=test -c user.email=test@example.invalid commit -qm Start"

async function play(rig, session, file) {
  const step = (...calls) => ({ calls })
  const recorded = () => JSON.parse(readFileSync(file, "utf8"))
  rig.model.scriptNext([step(rig.write("by-subagent.txt", "Dug.\n")), { text: "Dug." }])
  await rig.turn(session, [
    { ...call("todo", { action: "create", todos: ["a", "b"] }), text: "Planning.", reasoning: "Two things." },
    step(rig.read()),
    step(rig.shell("echo 1 > made.txt")),
    step(rig.shell("exit 3", { workdir: "sub" })),
    step(rig.write("new.txt", "New.\n"), rig.edit("notes.txt", "Nothing", "Something")),
    step(rig.edit("notes.txt", "Absent", "Present"), ...call("todo", { action: "check", index: 9 }).calls),
    step(rig.shell("sleep 1"), rig.shell("sleep 1; true")),
    step(rig.subagent("general", { description: "Dig" })),
    { ...call("todowrite", { todos: [{ content: "a", status: "completed" }] }), usage: { cached: 900 } },
    { reasoning: "Nothing to say." },
  ])

  const interrupted = rig.turn(session, [step(rig.shell("touch begun.txt; sleep 60"))])
  await until("the command to begin", () => existsSync(`${session.directory}/begun.txt`))
  await session.interrupt()
  await interrupted
  await rig.turn(session, [{ status: 400 }])
  await rig.turn(session, [])
  const beforeCompaction = recorded()

  await session.compact()
  await rig.turn(session, [])
  return { beforeCompaction, afterCompaction: recorded() }
}

for (const version of VERSIONS) {
  const rig = await new Rig(version).start()
  try {
    const { root } = rig.sandbox
    const file = `${root}/recorded.json`
    // The recorder is listed first, so that it sees the messages as the host made them.
    const [[key, recorder]] = Object.entries(registration(version, pluginFolder(root, "recorder"), { file }))
    const config = { [key]: [...recorder, ...registration(version, CHECKOUT, {})[key]] }
    const directory = rig.sandbox.project({ config, files: { "sub/empty.txt": "" } })
    await Bun.$`sh -c ${GIT}`.cwd(directory)
    const recording = JSON.stringify(await play(rig, await rig.session(directory), file))
    const anywhere = recording.replaceAll(directory, "/project").replaceAll(root, "/scratch")
    writeFileSync(`${CHECKOUT}/test/plugin-todo/opencode${version}/recorded.json`, anywhere)
  } finally {
    await rig.stop()
  }
}

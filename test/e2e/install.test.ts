import { afterAll, expect, test } from "bun:test"
import { existsSync, readFileSync } from "node:fs"
import { dirname } from "node:path"
import { $, Glob } from "bun"
import { CHECKOUT, COMMAND, OFFLINE_FOLDER, registration } from "#harness/host/sandbox"
import { Screen } from "#harness/host/screen"
import { until } from "#harness/host/server"
import { call } from "#harness/model/server"
import { check, counts, create, onBothHosts, ownRig, together } from "../support/hosts.ts"
import { manifest, published } from "../support/published.ts"

const { folder, specs, registry } = published()
const files = { "TODO.md": "- [ ] Parse\n- [ ] Print\n" }

async function status(command, rig, directory, subcommand = "status") {
  const env = { ...rig.sandbox.env, PATH: `${dirname(process.execPath)}:${process.env.PATH}` }
  const { exitCode, stdout, stderr } = await $`${command} ${subcommand}`.cwd(directory).env(env).quiet().nothrow()
  return [exitCode, `${stdout}${stderr}`]
}

onBothHosts("installed by the host, outside the checkout", ({ version }) => {
  const rig = ownRig(version, { npm_config_registry: registry.url.href })
  const commands = () => {
    const search = { cwd: rig.sandbox.home, dot: true, absolute: true, onlyFiles: false }
    return new Set(new Glob("**/node_modules/.bin/opencode-todo").scanSync(search))
  }
  afterAll(() => rig.stop())

  // Each host tries one of the sources, and with FULL=1 both.
  test.each(Object.keys(specs).filter((name) => process.env.FULL || name.includes("git") === (version === 2)))(
    "from %s, it reminds, shows, resumes, links, and its command reports",
    async (source) => {
      const earlier = commands()
      const session = await rig.open({ spec: specs[source], files })
      expect(counts(await rig.turn(session, [create("Installed"), rig.work]))).toEqual([0, 0, 1])
      await using screen = new Screen(rig, session.directory, { session: session.id, attach: true })
      expect(await screen.shows("1 todo")).toContain("◼ Installed")

      const other = await rig.session(session.directory, "anthropic")
      await rig.turn(other, [call("todo", { action: "resume" })])
      expect(await rig.list(other)).toEqual(["in_progress: Installed"])
      await rig.turn(other, [together(check(0), call("todo", { action: "create", file: "TODO.md" }), check(0))])
      const [command] = commands().difference(earlier)
      expect(await status(command, rig, other.directory)).toEqual([1, "1 of 2 done, 1 open\n"])
      const inUse = `In use: ${other.directory}/opencode.json lists ${specs[source]} (${manifest(CHECKOUT).version}, in `
      expect(await status(command, rig, other.directory, "doctor")).toEqual([0, expect.stringContaining(inUse)])
      // OpenCode 1 warns of any git URL, which is why the README names one only for OpenCode 2.
      if (version === 2) expect(rig.server.log).not.toContain("DeprecationWarning")
    },
  )
})

onBothHosts("an installation with a mistake", (rig) => {
  const { version, sandbox } = rig

  test("a directory without its dependencies says what to run, and the turn goes on", async () => {
    const advice = `Run "npx bun@1.5.0 install --production" in ${folder}/repository`
    const session = await rig.open({ spec: `${folder}/repository` })
    expect(await rig.turn(session, [rig.work])).toHaveLength(2)
    await until("the advice", () => rig.server.log.replaceAll('\\"', '"').includes(advice))
    const main = `${folder}/repository/${manifest(CHECKOUT).bin["opencode-todo"]}`
    expect(await status(main, rig, session.directory)).toEqual([2, expect.stringContaining(advice)])
  })

  test("options that an entry under .opencode overrules are named, as the host ignores them", async () => {
    const hidden = { ...OFFLINE_FOLDER, "opencode.json": JSON.stringify(registration(version, CHECKOUT, {})) }
    const files = Object.fromEntries(Object.entries(hidden).map(([name, text]) => [`.opencode/${name}`, text]))
    const session = await rig.open({ options: { reminder: { mode: "off" } }, files })
    expect(counts(await rig.turn(session, [create("a"), rig.work]))).toEqual([0, 0, 1])
    const message = `The options in ${session.directory}/opencode.json are ignored`
    await until("the message", () => rig.server.log.includes(message))
  })

  if (version === 1)
    test("the README's line makes no mistake: it lists the clone for all projects, and prints no warning", async () => {
      const fresh = ownRig(version)
      const [, words] = readFileSync(`${CHECKOUT}/README.md`, "utf8").match(/opencode (plugin .*?) +# OpenCode 1/)
      const printed = await $`sh -c ${`"$0" ${words} 2>&1`} ${fresh.command}`
        .cwd(CHECKOUT)
        .env(fresh.sandbox.env)
        .text()
      expect(printed).not.toContain("Warning")
      expect(readFileSync(`${fresh.sandbox.home}/.config/opencode/tui.json`, "utf8")).toContain(`"${CHECKOUT}"`)
      await fresh.stop()
    })

  if (version === 1)
    test("the interface says that tui.json lacks the plugin", async () => {
      const directory = sandbox.project({ files: { "tui.json": "{}" } })
      await using screen = new Screen(rig, directory, { prompt: "Hello." })
      // Where the toast wraps depends on the checkout's path.
      expect((await screen.shows("The checklist is not shown.")).replace(/[\s┃]/g, "")).toContain("/tui.json")
    })
})

onBothHosts("the recipe for CI", ({ version }) => {
  test("a run works through the file in OPENCODE_TODO_FILE, and status then passes", async () => {
    const rig = ownRig(version, { OPENCODE_TODO_FILE: "TODO.md", OPENCODE_TODO_DB: "~/elsewhere/lists.db" })
    const directory = rig.sandbox.project({ files })
    await rig.run(directory, [check(0), check(1)], "Work through the todo list.")
    expect(readFileSync(`${directory}/TODO.md`, "utf8")).toBe("- [x] Parse\n- [x] Print\n")
    expect(await status(COMMAND, rig, directory)).toEqual([0, "2 of 2 done\n"])
    expect([`${rig.sandbox.home}/elsewhere/lists.db`, rig.sandbox.database].map(existsSync)).toEqual([true, false])
    await rig.stop()
  })
})

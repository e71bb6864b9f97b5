import { expect, test } from "bun:test"
import { CHECKOUT } from "#harness/host/sandbox"
import { onOneHost, ownRig } from "../support/hosts.ts"

onOneHost("whole plans, with a scripted model in the real one's place", ({ version }) => {
  const rig = ownRig(version)

  test("an arm gets its budget of steps and no more, and is scored by the files that it leaves", async () => {
    const sloppy = rig.write("controls.ini", "duck=down\n")
    rig.model.scriptNext([{ calls: [rig.write("title.txt", "Cave Runner\n"), sloppy] }])
    const flags =
      `--host ${version} --model mock-chat/scripted --only game --arm loop --seeds 1 --steps 1 --out plans`.split(" ")
    const { stdout, stderr, exitCode } =
      await Bun.$`${process.execPath} ${CHECKOUT}/packages/harness/src/eval/main.ts --plans ${flags}`
        .cwd(rig.sandbox.root)
        .env(rig.sandbox.env)
        .quiet()
        .nothrow()
    expect([exitCode, `${stderr}`], `${stdout}`).toEqual([0, ""])
    // The first item's session is cut off after its one step. The loop ticks the other three, which only answered.
    expect(`${stdout}`).toContain("game, seed 1, loop: 1 of 4 done, 3 ticked, 4 steps")
    expect(rig.model.requests.length).toBe(4)
  })
})

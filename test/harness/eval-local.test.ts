import { afterAll, expect, test } from "bun:test"
import { rmSync } from "node:fs"
import { UsageError } from "#harness/cli"
import { CHECKOUT, scratch, writeFiles } from "#harness/host/sandbox"
import { llamaServer } from "#harness/local/llama-server"
import { modelFile } from "#harness/local/model-file"

const folder = scratch()
writeFiles(folder, { "ready/m-Q8_0.gguf": "", "ready/m-q4_0.gguf": "", "empty/README.md": "" })
afterAll(() => rmSync(folder, { recursive: true }))

async function refusal(attempt) {
  const error = await attempt.catch((error) => error)
  expect(error).toBeInstanceOf(UsageError)
  return error.message
}

test("a GGUF file is used as it is, and a folder's is chosen by its quantisation", async () => {
  expect(await modelFile(`${folder}/ready/m-Q8_0.gguf`, "Q4_0")).toBe(`${folder}/ready/m-Q8_0.gguf`)
  expect(await modelFile(`${folder}/ready`, "Q4_0")).toBe(`${folder}/ready/m-q4_0.gguf`)
})

test("a missing model is named", async () => {
  expect(await refusal(modelFile(`${folder}/absent`, "Q4_0"))).toStartWith(`There is no model at ${folder}/absent.`)
  expect(await refusal(modelFile("models/absent.gguf", "Q4_0"))).toStartWith("There is no model at")
  expect(await refusal(modelFile(`${folder}/empty`, "Q4_0"))).toContain("holds neither safetensors")
})

test("an address where something else answers is named", async () => {
  await using other = Bun.serve({ hostname: "127.0.0.1", port: 0, fetch: () => Response.json({}) })
  expect(await refusal(llamaServer(other.url.href, "Q4_0"))).toContain(`answers at ${other.url.origin}.`)
})

test("a missing llama-server is named before anything is fetched", async () => {
  const main = `${CHECKOUT}/packages/harness/src/eval/main.ts`
  const { exitCode, stdout, stderr } = await Bun.$`${process.execPath} ${main} --probes --local some/model`
    .env({ PATH: folder })
    .quiet()
    .nothrow()
  expect([exitCode, `${stdout}`, `${stderr}`]).toEqual([
    2,
    "",
    expect.stringContaining("llama-server is not on your PATH"),
  ])
})

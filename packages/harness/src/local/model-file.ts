// From a Hugging Face name, a folder or a file to a GGUF file that llama-server can load.
import { existsSync, globSync, mkdirSync, readdirSync, readFileSync, renameSync, rmSync, statSync } from "node:fs"
import { homedir } from "node:os"
import { basename, join, resolve } from "node:path"
import { UsageError } from "../cli.ts"

export const CACHE = join(process.env.XDG_CACHE_HOME || join(homedir(), ".cache"), "opencode-plugin-todo")
const CONVERTED = join(CACHE, "models")
const HUB_NAME = /^\w[\w.-]*\/[\w.-]+$/

const PYTHON_PACKAGES = "pip install huggingface_hub gguf safetensors ml_dtypes"

export async function modelFile(source: string, quantisation: string): Promise<string> {
  const path = existsSync(source) ? resolve(source) : await download(source, quantisation)
  if (statSync(path).isFile()) return path
  const names = readdirSync(path)
  const ready = names.find((name) => new RegExp(`(^|[-_.])${RegExp.escape(quantisation)}\\.gguf$`, "i").test(name))
  if (ready) return join(path, ready)
  if (names.some((name) => name.endsWith(".safetensors"))) return convert(path, basename(source), quantisation)
  throw new UsageError(`${source} holds neither safetensors weights nor a file that ends in ${quantisation}.gguf.`)
}

async function download(name: string, quantisation: string): Promise<string> {
  if (!HUB_NAME.test(name) || name.endsWith(".gguf"))
    throw new UsageError(`There is no model at ${name}. Give a GGUF file, a folder, or a Hugging Face name.`)
  console.log(`Fetching ${name} from Hugging Face, unless it is in its cache.`)
  const wanted = ["*.safetensors", "*.json", `*${quantisation}.gguf`, `*${quantisation.toLowerCase()}.gguf`]
  const filters = wanted.flatMap((pattern) => ["--include", pattern])
  const advice = `It must be a folder or a public model, and \`hf\` must be installed: ${PYTHON_PACKAGES}`
  return runTool(["hf", "download", name, "--quiet", ...filters], `${name} could not be fetched. ${advice}`)
}

async function convert(folder: string, name: string, quantisation: string): Promise<string> {
  // The template is written into the file, and the weights in a folder may be replaced.
  const weights = readdirSync(folder).filter((name) => name.endsWith(".safetensors"))
  const written = weights.map((name) => statSync(join(folder, name)).mtimeMs)
  const templates = globSync(join(import.meta.dir, "*.jinja")).map((path) => readFileSync(path, "utf8"))
  const file = join(
    CONVERTED,
    Bun.hash([folder, ...written, ...templates.sort()].join()).toString(16),
    `${name}-${quantisation}.gguf`,
  )
  if (existsSync(file)) return file
  console.log(`Converting it to ${file}`)
  mkdirSync(join(file, ".."), { recursive: true })
  const [unquantised, unfinished] = [`${file}.f16`, `${file}.new`]
  try {
    const converter = join(import.meta.dir, "convert.py")
    await runTool(["python3", converter, folder, unquantised], `Converting failed. It needs: ${PYTHON_PACKAGES}`)
    await runTool(["llama-quantize", unquantised, unfinished, quantisation], "Quantising failed. It needs llama.cpp.")
    renameSync(unfinished, file)
    return file
  } finally {
    for (const leftover of [unquantised, unfinished]) rmSync(leftover, { force: true })
  }
}

/** Gives what the command printed. */
export async function runTool(command: ReadonlyArray<string>, failure: string): Promise<string> {
  const { exitCode, stdout, stderr } = await Bun.$`${command}`.quiet().nothrow()
  if (exitCode === 0) return stdout.toString().trim()
  throw new UsageError(`${failure}\n${stderr.toString().trim().split("\n").slice(-3).join("\n")}`)
}

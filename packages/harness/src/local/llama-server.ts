// llama.cpp's server on loopback: one that is started here, or one that is already running.
import { basename } from "node:path"
import * as Schema from "effect/Schema"
import { UsageError } from "../cli.ts"
import { until } from "../host/server.ts"
import { modelFile } from "./model-file.ts"

export interface LlamaServer {
  readonly url: string
  /** The name of the model's file. */
  readonly model: string
  readonly build: string
  readonly context: number
}

const Properties = Schema.Struct({
  model_path: Schema.String,
  build_info: Schema.String,
  default_generation_settings: Schema.Struct({ n_ctx: Schema.Int }),
})

const LOOPBACK = ["127.0.0.1", "localhost", "[::1]"]
const LOAD_SECONDS = 300
/** One slot, so that each request finds the last one's cache. Other settings come from LLAMA_ARG_* variables. */
const SETTINGS = ["--host", "127.0.0.1", "--jinja", "--parallel", "1", "--temp", "0", "--offline"]

/** A server that is started here is stopped by `cleanup`. */
export async function llamaServer(
  source: string,
  quantisation: string,
  cleanup: AsyncDisposableStack,
): Promise<LlamaServer> {
  if (/^https?:/.test(source)) return describe(loopbackOrigin(source))
  if (!Bun.which("llama-server"))
    throw new UsageError("llama-server is not on your PATH. Install llama.cpp, or give --local a running server's URL.")
  return describe(await start(await modelFile(source, quantisation), cleanup))
}

function loopbackOrigin(source: string): string {
  const url = URL.parse(source)
  if (url && LOOPBACK.includes(url.hostname)) return url.origin
  throw new UsageError(`--local is ${source}, but a server must be on loopback, such as http://127.0.0.1:8080.`)
}

async function start(file: string, cleanup: AsyncDisposableStack): Promise<string> {
  const port = await freePort()
  const child = Bun.spawn(["llama-server", "--model", file, "--port", `${port}`, ...SETTINGS], {
    stdio: ["ignore", "ignore", "pipe"],
  })
  const log = child.stderr.text()
  cleanup.defer(async () => {
    child.kill("SIGKILL")
    await child.exited
  })
  const url = `http://127.0.0.1:${port}`
  const isReady = async (): Promise<boolean> => {
    if (child.exitCode === null && child.signalCode === null)
      return (await fetch(`${url}/health`).catch(() => undefined))?.ok === true
    throw new UsageError(`llama-server could not load ${file}:\n${(await log).trim().split("\n").slice(-5).join("\n")}`)
  }
  await until("llama-server to load the model", isReady, LOAD_SECONDS)
  return url
}

async function freePort(): Promise<number | undefined> {
  await using holder = Bun.serve({ hostname: "127.0.0.1", port: 0, fetch: () => new Response() })
  return holder.port
}

async function describe(url: string): Promise<LlamaServer> {
  const properties = await fetch(`${url}/props`)
    .then((response) => response.json())
    .then(Schema.decodeUnknownPromise(Properties))
    .catch(() => {
      throw new UsageError(`No llama-server with a loaded model answers at ${url}. Start one, or give --local a model.`)
    })
  return {
    url,
    model: basename(properties.model_path, ".gguf"),
    build: properties.build_info,
    context: properties.default_generation_settings.n_ctx,
  }
}

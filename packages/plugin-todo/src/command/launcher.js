#!/usr/bin/env node
// Starts main.ts. Windows and BusyBox take no flags in the line above, and Node needs none: unlike Bun, it reads no
// .env or preload script of the project that it is started in.
import { spawn } from "node:child_process"
import { constants, devNull } from "node:os"
import { fileURLToPath } from "node:url"
import { cacheFolder, isOldNode, stripTypesOnNode } from "../install/strip-types.js"

const main = new URL("main.ts", import.meta.url)

if (isOldNode) {
  const flags = ["--no-env-file", "--no-install", `--config=${devNull}`]
  // By the closing of this channel, a run learns that we were killed.
  const stdio = ["inherit", "inherit", "inherit", "ipc"]
  const bun = spawn("bun", [...flags, fileURLToPath(main), ...process.argv.slice(2)], { stdio })
  for (const signal of ["SIGINT", "SIGTERM", "SIGHUP"]) process.on(signal, () => bun.kill(signal))
  bun.on("exit", (code, signal) => process.exit(signal ? 128 + constants.signals[signal] : code))
  bun.on("error", () => {
    console.error(
      `opencode-todo: It needs Node 24 or later, or Bun on the PATH. This is Node ${process.versions.node}.`,
    )
    process.exit(2)
  })
} else {
  // Node would warn at every start that stripping types is experimental.
  process.removeAllListeners("warning")
  process.getBuiltinModule("node:module").enableCompileCache(cacheFolder())
  stripTypesOnNode()
  import(main.href)
}

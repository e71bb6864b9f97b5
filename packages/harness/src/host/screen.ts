// A real host's terminal interface on a pseudo-terminal, read back through a terminal emulator.
import { rmSync } from "node:fs"
import { basename, join } from "node:path"
import { Terminal as Emulator, type IBufferCell } from "@xterm/headless"
import type { Subprocess } from "bun"
import type { Rig } from "./rig.ts"
import { credentials, until } from "./server.ts"

export interface Launch {
  readonly session?: string
  /** Attach to the rig's running server, instead of starting one. */
  readonly attach?: boolean
  /** Where to attach instead, if something stands in front of that server. */
  readonly url?: string
  readonly prompt?: string
  /** The terminal reports black text on white, from which a host picks its light theme. */
  readonly light?: boolean
  /** A command that opens the interface itself. */
  readonly through?: { readonly cmd: Array<string>; readonly cwd: string; readonly env: Record<string, string> }
}

export function interfaceCommand(
  rig: Rig,
  directory: string,
  { session, attach, url, prompt }: Launch,
): { cmd: Array<string>; cwd: string; env: Record<string, string> } {
  const own = rig.version === 1 ? [] : ["--standalone"]
  const attached = (url: string): Array<string> =>
    rig.version === 1 ? ["attach", url, "--dir", directory] : ["--server", url]
  const password = attach ? credentials(rig.server.password) : undefined
  return {
    cmd: [
      rig.command,
      ...(attach ? attached(url ?? rig.server.url) : own),
      ...(session ? ["--session", session] : []),
      ...(prompt ? ["--prompt", prompt] : []),
    ],
    cwd: directory,
    env: { ...rig.sandbox.env, ...password, PWD: directory, TERM: "xterm-256color", COLORTERM: "truecolor" },
  }
}

/** The codes by which a program asks for the terminal's foreground and background, and the answers. */
const LIGHT_COLORS = [
  [10, "0000/0000/0000"],
  [11, "ffff/ffff/ffff"],
] as const

/** The text as a terminal sends it when it is pasted. */
export function pasted(text: string): string {
  return `\x1b[200~${text.replaceAll("\n", "\r")}\x1b[201~`
}

export class Screen {
  readonly emulator: Emulator
  /** What the host last put on the clipboard. */
  clipboard = ""
  private readonly child: Subprocess
  /** Where the interface keeps its settings. Each project has its own, so that no test inherits another's. */
  readonly state: string

  constructor(rig: Rig, directory: string, launch: Launch = {}, cols = 110, rows = 40) {
    this.state = join(rig.sandbox.root, "state", basename(directory))
    this.emulator = new Emulator({ cols, rows, allowProposedApi: true })
    const command = launch.through ?? interfaceCommand(rig, directory, launch)
    this.child = Bun.spawn({
      ...command,
      env: { ...command.env, XDG_STATE_HOME: this.state },
      terminal: { cols, rows, data: (_, data) => this.emulator.write(Uint8Array.from(data)) },
    })
    this.emulator.onData((reply) => this.child.terminal?.write(reply))
    this.emulator.parser.registerOscHandler(52, (data) => {
      this.clipboard = Buffer.from(data.split(";")[1] ?? "", "base64").toString()
      return true
    })
    for (const [code, color] of launch.light ? LIGHT_COLORS : [])
      this.emulator.parser.registerOscHandler(code, (data) => {
        if (data === "?") this.child.terminal?.write(`\x1b]${code};rgb:${color}\x07`)
        return true
      })
  }

  get lines(): ReadonlyArray<string> {
    const buffer = this.emulator.buffer.active
    return Array.from(
      { length: this.emulator.rows },
      (_, row) => buffer.getLine(buffer.baseY + row)?.translateToString(true) ?? "",
    )
  }

  get text(): string {
    return this.lines.join("\n")
  }

  /** Waits until the screen shows every one of these. */
  async shows(...wanted: ReadonlyArray<string | RegExp>): Promise<string> {
    const found = (text: string): boolean =>
      wanted.every((one) => (typeof one === "string" ? text.includes(one) : one.test(text)))
    return until(
      () => `${wanted.join(" and ")} in\n${this.text}`,
      () => (this.whole && found(this.text) ? this.text : undefined),
    )
  }

  async loses(unwanted: string): Promise<void> {
    await until(
      () => `${unwanted} to leave\n${this.text}`,
      () => this.whole && !this.text.includes(unwanted),
    )
  }

  /** Sends each key or text in turn, far enough apart not to be read as one escape sequence. */
  async type(...keys: ReadonlyArray<string>): Promise<void> {
    for (const key of keys) {
      this.child.terminal?.write(key)
      await Bun.sleep(150)
    }
  }

  click(text: string): Promise<void> {
    const { row, column } = this.find(text)
    return this.type(`\x1b[<0;${column + 1};${row + 1}M`, `\x1b[<0;${column + 1};${row + 1}m`)
  }

  /** The first cell of a text's last appearance, for its colours and attributes. */
  cell(text: string): IBufferCell | undefined {
    const { row, column } = this.find(text)
    return this.emulator.buffer.active.getLine(row)?.getCell(column)
  }

  /** WCAG's contrast ratio for a text's first cell, from 1 to 21, and whether its background is the lighter colour. */
  contrast(text: string): { readonly ratio: number; readonly isOnLight: boolean } {
    const cell = this.cell(text)
    const [front, back] = [luminance(cell?.getFgColor() ?? 0), luminance(cell?.getBgColor() ?? 0)]
    return { ratio: (Math.max(front, back) + 0.05) / (Math.min(front, back) + 0.05), isOnLight: back > front }
  }

  resize(cols: number, rows: number): void {
    this.emulator.resize(cols, rows)
    this.child.terminal?.resize(cols, rows)
    this.child.kill("SIGWINCH")
  }

  async [Symbol.asyncDispose](): Promise<void> {
    this.child.kill("SIGKILL")
    await this.child.exited
    this.child.terminal?.close()
    // If it was killed while saving its settings, the next interface would wait a minute for its lock.
    rmSync(join(this.state, "opencode/locks"), { recursive: true, force: true })
  }

  /** False while a frame is half drawn. */
  private get whole(): boolean {
    return !this.emulator.modes.synchronizedOutputMode
  }

  private find(text: string): { readonly row: number; readonly column: number } {
    const row = this.lines.findLastIndex((line) => line.includes(text))
    const line = this.lines[row]
    if (line === undefined) throw new Error(`${text} is not in\n${this.text}`)
    return { row, column: Bun.stringWidth(line.slice(0, line.indexOf(text))) }
  }
}

function luminance(rgb: number): number {
  const linear = (shift: number): number => {
    const channel = ((rgb >> shift) & 255) / 255
    return channel <= 0.04045 ? channel / 12.92 : ((channel + 0.055) / 1.055) ** 2.4
  }
  return 0.2126 * linear(16) + 0.7152 * linear(8) + 0.0722 * linear(0)
}

// Progress, on standard error. In a terminal, a last line is rewritten to show what is happening, and for how long.
import { duration } from "#core/describe"
import { oneLine, shorten } from "#core/list/plain"

const CLEAR_LINE = "\r\x1b[K"

export class Progress {
  private readonly isLive = process.stderr.isTTY === true && process.env.TERM !== "dumb"
  private timer: NodeJS.Timeout | undefined

  constructor() {
    // A terminal that was closed must not keep the run from tidying up.
    process.stderr.on("error", () => {})
  }

  line(text: string): void {
    this.clear()
    process.stderr.write(`${/^ */.exec(text)?.[0]}${oneLine(text)}\n`)
  }

  status(text: string): void {
    if (!this.isLive) return
    this.clear()
    const since = Date.now()
    const draw = (): void => {
      const line = `  ${oneLine(text)}, ${duration(Date.now() - since)}`
      process.stderr.write(CLEAR_LINE + shorten(line, (process.stderr.columns || 80) - 1))
    }
    draw()
    this.timer = setInterval(draw, 1000)
  }

  clear(): void {
    if (this.timer) process.stderr.write(CLEAR_LINE)
    clearInterval(this.timer)
    this.timer = undefined
  }
}

// What a run of requests would cost under two modelled caches: a provider's, with explicit breakpoints, and a local
// server's, which keeps the last request. `docs/benchmarks.md` states both.
import { countTokens } from "gpt-tokenizer/encoding/o200k_base"
import type { Block } from "../model/request.ts"

const READ = 0.1
const WRITE = 1.25
const OUTPUT = 5
/** Positions, the breakpoint's own included. */
const LOOKBACK = 20
const SHORTEST = 1024

export class Bill {
  /** In uncached input tokens. */
  input = 0
  output = 0
  /** Requests that did not begin with the whole of the one before. */
  rewrites = 0
  /** The tokens that a local server would process: those after what each request shares with the one before. */
  processed = 0
  /** The tokens of the longest request. */
  peak = 0

  private readonly cached = new Set<bigint>()
  private readonly sizes = new Map<string, number>()
  private previous: ReadonlyArray<{ readonly hash: bigint; readonly tokens: number }> = []

  get total(): number {
    return this.input + this.output * OUTPUT
  }

  /** Charges a request, and gives the tokens that it read from the cache. */
  request(blocks: ReadonlyArray<Block>): number {
    let hash = 0n
    let tokens = 0
    const prefixes = blocks.map((block) => {
      hash = Bun.hash.wyhash(block.exact, hash)
      tokens += this.size(block.text)
      return { hash, tokens, marked: block.breakpoint && tokens >= SHORTEST }
    })
    const reachable = prefixes.flatMap((prefix, at) =>
      prefix.marked ? prefixes.slice(Math.max(0, at + 1 - LOOKBACK), at + 1) : [],
    )
    const read = Math.max(0, ...reachable.flatMap((prefix) => (this.cached.has(prefix.hash) ? [prefix.tokens] : [])))
    const marked = prefixes.filter((prefix) => prefix.marked)
    const written = (marked.at(-1)?.tokens ?? 0) - read
    for (const prefix of marked) this.cached.add(prefix.hash)
    this.input += read * READ + written * WRITE + (tokens - read - written)
    const shared = this.previous.filter((prefix, at) => prefix.hash === prefixes[at]?.hash)
    if (shared.length < this.previous.length) this.rewrites++
    this.processed += tokens - (shared.at(-1)?.tokens ?? 0)
    this.peak = Math.max(this.peak, tokens)
    this.previous = prefixes
    return read
  }

  reply(text: string): void {
    this.output += countTokens(text)
  }

  private size(text: string): number {
    const size = this.sizes.get(text) ?? countTokens(text)
    this.sizes.set(text, size)
    return size
  }
}

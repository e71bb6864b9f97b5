// Changes to the text of a plan, in its own style: its line ends, bullets, indentation and spacing.
import type { FileItem } from "../list/item.ts"
import { type Line, splitLines } from "./lines.ts"

export interface Splice {
  readonly start: number
  readonly end: number
  readonly text: string
}

/** Insertions at one place keep their order. */
export function applySplices(source: string, splices: ReadonlyArray<Splice>): string {
  const ordered = splices.toSorted((a, b) => a.start - b.start || a.end - b.end)
  const pieces = ordered.map(({ start, text }, at) => source.slice(ordered[at - 1]?.end ?? 0, start) + text)
  return pieces.join("") + source.slice(ordered.at(-1)?.end ?? 0)
}

/** Everything but the box's character stays. */
export function tickOf({ ticked: was, offset, mark }: FileItem, ticked: boolean): ReadonlyArray<Splice> {
  return was === ticked ? [] : [{ start: offset, end: offset + mark.length, text: ticked ? "x" : " " }]
}

/** Lines count from 1. A prefix is the text before a box: indentation, and a bullet or a heading's marks. */
export class SourceLines {
  readonly source: string
  private readonly lines: ReadonlyArray<Line>
  private readonly lineEnd: string
  private readonly indent: string

  constructor(source: string) {
    this.source = source
    this.lines = splitLines(source)
    this.lineEnd = /\r\n?|\n/.exec(source)?.[0] ?? "\n"
    this.indent = /^(\t| {2,4})[-*+] /m.exec(source)?.[1] ?? ""
  }

  text(line: number): string {
    return this.lines[line - 1]?.text ?? ""
  }

  /** A line is taken with the line end before it, so that a file which ends without one still does. */
  replace(line: number, texts: ReadonlyArray<string>): Splice {
    return { ...this.insertAfter(line - 1, texts), end: this.endOf(line) }
  }

  insertAfter(line: number, texts: ReadonlyArray<string>): Splice {
    const end = this.endOf(line)
    return { start: end, end, text: texts.map((text) => this.lineEnd + text).join("") }
  }

  prefixOf({ line }: FileItem): string {
    const text = this.text(line)
    return /^ *#+\s/.exec(text)?.[0] ?? text.slice(0, this.lines[line - 1]?.prefix.length)
  }

  /** The prefix of a bullet under a box that has this one. */
  below(prefix: string): string {
    const [, margin = "", bullet = ""] = /^([\s>]*)(.*)/.exec(prefix) ?? []
    if (bullet.startsWith("#")) return "- "
    const indent = this.indent === "\t" ? this.indent : this.indent.padEnd(Math.max(bullet.length, 2))
    return `${margin}${indent}${/[-*+]/.exec(bullet)?.[0] ?? "-"} `
  }

  /** The line is neither indented nor in a list, so it ends the list above it. */
  isProse(line: number): boolean {
    return !this.lines[line - 1]?.prefix.length
  }

  endOf(line: number): number {
    return (this.lines[line - 1]?.offset ?? 0) + this.text(line).length
  }
}

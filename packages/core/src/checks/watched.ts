// Which checks a command line may be about, told without parsing it.
import { asOneLine } from "../list/checks.ts"
import { checksOfItem } from "../list/fields.ts"
import type { Item, Items } from "../list/item.ts"
import { isOpen } from "../list/readiness.ts"
import { asCommandLine } from "./script.ts"

export interface Watched {
  readonly line: string
  /** The checks that pass when that line does. */
  readonly checks: ReadonlyArray<string>
  /** The first open item that needs it. */
  readonly item: Item
}

/** Single checks come first. An item's may also run as one line, so that what one writes spoils no other's pass. */
export function watchedIn(line: string, items: Items, finalCheck: string | undefined): ReadonlyArray<Watched> {
  const final = finalCheck ? [finalCheck] : []
  const all = items.filter(isOpen).flatMap((item) => {
    const [own, awaits] = [checksOfItem(item), item.awaits ?? []]
    const groups = [...[...own, ...awaits, ...final].map((check) => [check]), own, awaits, [...own, ...final]]
    return groups.filter((checks) => checks.length > 0).map((checks) => ({ line: asOneLine(checks), checks, item }))
  })
  if (all.length === 0) return []
  const words = wordsIn(line)
  const isScriptOf = (one: Watched): boolean => line.includes("bash -c") && line.includes(asCommandLine(one.line))
  return [...new Map(all.toReversed().map((watched) => [watched.line, watched])).values()]
    .filter((one) => one.checks.every((check) => isMentioned(check, words)) || isScriptOf(one))
    .sort((a, b) => a.checks.length - b.checks.length)
}

/** Whether the words of any command of the check, other than a `cd` before others, stand in the line. Redirections and comments need not. */
function isMentioned(check: string, words: string): boolean {
  const commands = check.split("&&").filter((part, at, all) => !/^\W*cd /.test(part) || at === all.length - 1)
  return commands.some((command) => words.includes(wordsIn(command.replace(/\s([\d&]?[<>]|#).*/s, ""))))
}

function wordsIn(text: string): string {
  return ` ${text} `.replace(/[\s;&|()<>"'`\\]+/g, " ")
}

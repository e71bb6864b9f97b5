// The plugin's options. Each key is decoded alone, so that a mistake costs that key and no other.
import * as Predicate from "effect/Predicate"
import * as Schema from "effect/Schema"
import { MAX_CHARACTERS } from "./list/item.ts"
import { oneLine, shorten } from "./list/plain.ts"
import { ToolName } from "./tools.ts"

const Mode = Schema.Literals(["auto", "every-step", "append-only", "off"])
const SurfaceOption = Schema.Literals(["auto", "interactive", "headless"])
const Command = Schema.String.check(Schema.isPattern(/^[^\r\n]*\S[^\r\n]*$/), Schema.isMaxLength(MAX_CHARACTERS))

export interface Options {
  readonly enabled: boolean
  readonly tools: ReadonlyArray<ToolName>
  readonly subagents: boolean
  readonly reminder: { readonly mode: typeof Mode.Type; readonly staleAfter: number }
  readonly nudge: { readonly after: number; readonly every: number } | false
  readonly surface: typeof SurfaceOption.Type
  readonly continue: { readonly limit: number } | false
  readonly verify: string | false
  readonly hud: { readonly key: string; readonly rows: number } | false
}

export interface Decoded {
  readonly options: Options
  /** One sentence for each wrong or unknown key. */
  readonly problems: ReadonlyArray<string>
}

export function decodeOptions(input: unknown): Decoded {
  const problems: Array<string> = []
  return { options: OPTIONS(input ?? undefined, "", problems), problems }
}

type Reader<A> = (given: unknown, path: string, problems: Array<string>) => A

const flag = (fallback: boolean): Reader<boolean> => value(Schema.Boolean, "true or false", fallback)
const atLeast = (least: number, fallback: number): Reader<number> =>
  value(Schema.Int.check(Schema.isGreaterThanOrEqualTo(least)), `a whole number from ${least}`, fallback)
const quoted = (words: ReadonlyArray<string>): string => words.map((word) => `"${word}"`).join(", ")

const OPTIONS: Reader<Options> = group<Options>({
  enabled: flag(true),
  tools: value(Schema.Array(ToolName), `a list of ${quoted(ToolName.literals)}`, ToolName.literals),
  subagents: flag(true),
  reminder: group({ mode: value(Mode, `one of ${quoted(Mode.literals)}`, "auto"), staleAfter: atLeast(1, 5) }),
  nudge: feature(true, { after: atLeast(1, 10), every: atLeast(1, 10) }),
  surface: value(SurfaceOption, `one of ${quoted(SurfaceOption.literals)}`, "auto"),
  continue: feature(false, { limit: atLeast(1, 5) }),
  verify: value(
    Schema.Union([Command, Schema.Literal(false)]),
    'false or a command on one line, such as "npm test"',
    false,
  ),
  hud: feature(true, { key: value(Schema.NonEmptyString, 'a key such as "ctrl+t"', "<leader>d"), rows: atLeast(3, 8) }),
})

function value<A>(schema: Schema.Codec<A, unknown>, allowed: string, fallback: NoInfer<A>): Reader<A> {
  return (given, path, problems) => {
    if (Schema.is(schema)(given)) return given
    if (given !== undefined) problems.push(wrong(path, given, allowed))
    return fallback
  }
}

function group<A>(readers: { readonly [Key in keyof A]: Reader<A[Key]> }): Reader<A> {
  const keys = quoted(Object.keys(readers))
  return (given, path, problems) => {
    const within = (key: string): string => (path ? `${path}.${key}` : key)
    const fields = Predicate.isObject(given) ? given : {}
    if (given !== undefined && fields !== given)
      problems.push(wrong(path || "options", given, `an object with ${keys}`))
    for (const key of Object.keys(fields))
      if (!Object.hasOwn(readers, key))
        problems.push(`Unknown option "${oneLine(within(key))}" is ignored. Allowed here: ${keys}.`)
    const read = Object.entries<Reader<unknown>>(readers).map(([key, reader]) => [
      key,
      reader(fields[key], within(key), problems),
    ])
    return Object.fromEntries(read) as A
  }
}

/** A group that `true` and `false` switch on and off. */
function feature<A>(on: boolean, readers: { readonly [Key in keyof A]: Reader<A[Key]> }): Reader<A | false> {
  const read = group(readers)
  const enabled = value(Schema.Boolean, `true, false or an object with ${quoted(Object.keys(readers))}`, on)
  return (given, path, problems) => {
    if (Predicate.isObject(given)) return read(given, path, problems)
    return enabled(given, path, problems) && read(undefined, path, problems)
  }
}

function wrong(path: string, given: unknown, allowed: string): string {
  return `Option "${path}" is ${shorten(oneLine(JSON.stringify(given)), 60)}, but must be ${allowed}. Its default applies.`
}

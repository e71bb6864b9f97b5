// The plugin's options. Each key is decoded separately, so a mistake in one key leaves the others working. The same
// table gives their type and their JSON Schema.
import * as Predicate from "effect/Predicate"
import * as Record from "effect/Record"
import * as Schema from "effect/Schema"
import { MAX_CHARACTERS } from "./list/item.ts"
import { oneLine, shorten } from "./list/plain.ts"
import { ToolName } from "./text/tools.ts"

const Mode = Schema.Literals(["auto", "every-step", "append-only", "off"])
const SurfaceOption = Schema.Literals(["auto", "interactive", "headless"])
const Command = Schema.String.check(Schema.isPattern(/^[^\r\n]*\S[^\r\n]*$/), Schema.isMaxLength(MAX_CHARACTERS))

export type Options = ReturnType<typeof OPTIONS.read>

export interface Decoded {
  readonly options: Options
  /** One sentence for each wrong or unknown key. */
  readonly problems: ReadonlyArray<string>
}

export function decodeOptions(input: unknown): Decoded {
  const problems: Array<string> = []
  return { options: OPTIONS.read(input ?? undefined, "", problems), problems }
}

export function optionsJSONSchema(): object {
  const { schema } = Schema.toJsonSchemaDocument(OPTIONS.schema, { onExcessProperty: "error" })
  return { $schema: "https://json-schema.org/draft/2020-12/schema", title: "opencode-plugin-todo options", ...schema }
}

interface Option<A> {
  readonly schema: Schema.Top
  read(given: unknown, path: string, problems: Array<string>): A
}

type Fields<A> = { readonly [Key in keyof A]: readonly [description: string, option: Option<A[Key]>] }

const flag = (fallback: boolean): Option<boolean> => value(Schema.Boolean, "true or false", fallback)
const atLeast = <A>(least: number, fallback: A): Option<number | A> =>
  value<number | A>(Schema.Int.check(Schema.isGreaterThanOrEqualTo(least)), `a whole number from ${least}`, fallback)
const quoted = (words: ReadonlyArray<string>): string => words.map((word) => `"${word}"`).join(", ")

const OPTIONS = group({
  enabled: ["With false, requests are those of the bare host.", flag(true)],
  tools: [
    "The tools that the model is offered.",
    value(Schema.Array(ToolName), `a list of ${quoted(ToolName.literals)}`, ToolName.literals),
  ],
  subagents: ["Whether subagents get the tools too.", flag(true)],
  reminder: [
    "How the list is restated to the model.",
    group({
      mode: ["Where reminders go.", value(Mode, `one of ${quoted(Mode.literals)}`, "auto")],
      staleAfter: ["A fixed number of steps between reminders. Unset, they follow the work.", atLeast(1, undefined)],
    }),
  ],
  nudge: [
    "A sentence for a model that is not using the list.",
    feature(true, {
      after: ["Steps without a todo call before a nudge.", atLeast(1, 10)],
      every: ["Steps between nudges.", atLeast(1, 10)],
    }),
  ],
  surface: ["Whether someone is watching.", value(SurfaceOption, `one of ${quoted(SurfaceOption.literals)}`, "auto")],
  continue: [
    "Sends an agent that stops with work open back to it.",
    feature(false, {
      limit: [
        "Continuations for each message of the user's. Unset, they go on while the work does.",
        atLeast(1, undefined),
      ],
    }),
  ],
  verify: [
    "A command that must pass before the last item closes.",
    value(Schema.Union([Command, Schema.Literal(false)]), 'false or a command on one line, such as "npm test"', false),
  ],
  hud: [
    "The checklist above the prompt, and /todos.",
    feature(true, {
      key: ["Shows and hides the checklist.", value(Schema.NonEmptyString, 'a key such as "<leader>d"', "<leader>d")],
      editKey: ["Opens /todos.", value(Schema.NonEmptyString, 'a key such as "<leader>o"', "<leader>o")],
      rows: ["The most rows that it takes.", atLeast(3, 8)],
    }),
  ],
})

function value<A>(schema: Schema.Codec<A, unknown>, allowed: string, fallback: NoInfer<A>): Option<A> {
  return {
    schema: schema.annotate({ default: fallback }),
    read: (given, path, problems) => {
      if (given === undefined) return fallback
      if (Schema.is(schema)(given)) return given
      problems.push(wrong(path, given, allowed))
      return fallback
    },
  }
}

function group<A>(fields: Fields<A>): Option<Readonly<A>> {
  const keys = quoted(Object.keys(fields))
  const each = <B>(make: (option: Option<unknown>, key: string, description: string) => B): Record<string, B> =>
    Record.map(fields as Fields<Record<string, unknown>>, ([description, option], key) =>
      make(option, key, description),
    )
  return {
    schema: Schema.Struct(each(({ schema }, _, description) => Schema.optionalKey(schema.annotate({ description })))),
    read: (given, path, problems) => {
      const within = (key: string): string => (path ? `${path}.${key}` : key)
      const values = Predicate.isObject(given) ? given : {}
      if (given !== undefined && values !== given)
        problems.push(wrong(path || "options", given, `an object with ${keys}`))
      for (const key of Object.keys(values))
        if (!Object.hasOwn(fields, key))
          problems.push(`Unknown option "${oneLine(within(key))}" is ignored. Allowed here: ${keys}.`)
      return each((option, key) => option.read(values[key], within(key), problems)) as A
    },
  }
}

/** A group that `true` and `false` switch on and off. */
function feature<A>(on: boolean, fields: Fields<A>): Option<Readonly<A> | false> {
  const settings = group(fields)
  const enabled = value(Schema.Boolean, `true, false or an object with ${quoted(Object.keys(fields))}`, on)
  return {
    schema: Schema.Union([enabled.schema, settings.schema]),
    read: (given, path, problems) => {
      if (Predicate.isObject(given)) return settings.read(given, path, problems)
      return enabled.read(given, path, problems) && settings.read(undefined, path, problems)
    },
  }
}

function wrong(path: string, given: unknown, allowed: string): string {
  return `Option "${path}" is ${shorten(oneLine(JSON.stringify(given)), 60)}, but must be ${allowed}. Its default applies.`
}

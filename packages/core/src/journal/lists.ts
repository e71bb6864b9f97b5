// A journal's lists: reading them, writing the next, and showing them to the user's interfaces.
import * as Context from "effect/Context"
import * as Effect from "effect/Effect"
import * as Layer from "effect/Layer"
import { Host } from "../host/host.ts"
import { type Change, changesBetween } from "../list/changes.ts"
import { EMPTY, type Items, type List } from "../list/item.ts"
import { isOpen, openItems } from "../list/readiness.ts"
import { isSubagent, readShelf, resumable, type SavedList, SESSIONS_SEARCHED } from "../plans/shelf.ts"
import type { Journal, JournalChanges, ListEntry } from "../storage/entry.ts"
import { sessionOf } from "../storage/sessions.ts"
import { Store } from "../storage/store.ts"
import type { StoreError } from "../storage/transactions.ts"
import type { OutsideChanges } from "../text/reminders.ts"
import { currentEntry, type EditSpan } from "./journal.ts"

/** A session's list, as the user's interfaces get it. */
export interface View {
  readonly list: Items
  readonly file?: string
  /** The id of the list's entry, by which another session can resume it. */
  readonly entry?: number
  /** What `resume` would bring back. */
  readonly resumable?: Offer
}

/** A list that can be resumed. */
export interface Offer {
  readonly entry: number
  readonly session: string
  readonly isSetAside: boolean
  /** The text of the first open item. */
  readonly first: string
  readonly open: number
  readonly total: number
  readonly file?: string
  /** When it was last edited, in milliseconds. */
  readonly time: number
}

export interface Edits {
  /** The list as the model last saw it. */
  readonly seen: List
  readonly news: OutsideChanges
  /** The whole list was set aside, or exchanged for another. */
  readonly exchanged: boolean
}

export class Lists extends Context.Service<
  Lists,
  {
    /** With no entry, or a damaged one, the empty list. */
    read(entry: ListEntry | undefined): Effect.Effect<List, StoreError>
    current(journal: Journal): Effect.Effect<List, StoreError>
    /** Gives nothing if there are no spans. */
    readEdits(spans: ReadonlyArray<EditSpan>): Effect.Effect<Edits | undefined, StoreError>
    /** What a session can resume: its own set-aside lists first, then the project's other unfinished ones. */
    readResumable(journal: Journal): Effect.Effect<ReadonlyArray<SavedList>, StoreError>
    /** With `searchProject`, an empty list also comes with what the project has to resume. */
    view(journal: Journal, searchProject?: boolean): Effect.Effect<View, StoreError>
    publish(session: string, journal: Journal): Effect.Effect<void, StoreError>
    /** Writes and publishes. Gives the journal as it is afterwards. */
    write(session: string, changes: JournalChanges): Effect.Effect<Journal, StoreError>
  }
>()("opencode-plugin-todo/Lists") {
  static readonly layer = Layer.effect(
    Lists,
    Effect.gen(function* () {
      const host = yield* Host
      const store = yield* Store

      const read = (entry: ListEntry | undefined): Effect.Effect<List, StoreError> =>
        entry ? Effect.map(store.readList(entry), (list) => list ?? EMPTY) : Effect.succeed(EMPTY)

      const readEdits = Effect.fnUntraced(function* (spans: ReadonlyArray<EditSpan>) {
        if (!spans[0]) return undefined
        const exchanged = spans.some((span) => span.exchanged)
        const changes: Array<Change> = []
        for (const { from, to } of exchanged ? [] : spans)
          changes.push(...changesBetween((yield* read(from)).items, (yield* read(to)).items))
        const seen = yield* read(spans[0].from)
        const by = (["user", "check"] as const).find((author) => spans.some(({ to }) => to.author === author)) ?? "file"
        const news: OutsideChanges = { by, file: seen.file, changes }
        return { seen, exchanged, news }
      })

      const readResumable = Effect.fnUntraced(function* (journal: Journal) {
        const own = journal[0]?.sessionKey
        const project = isSubagent(journal) ? [] : yield* store.readProjectJournals(SESSIONS_SEARCHED)
        const others = project.filter((other) => other[0]?.sessionKey !== own && !isSubagent(other))
        const shelf = yield* Effect.provideService(readShelf([journal, ...others]), Store, store)
        const isOwn = ({ entry }: SavedList): boolean => entry.sessionKey === own
        // The session's current list goes first, so that copies of it elsewhere are not offered either.
        const ordered = [...shelf.filter(isOwn), ...shelf.filter((saved) => !isOwn(saved))]
        return resumable(ordered).filter((saved) => saved.isSetAside || !isOwn(saved))
      })

      const view = Effect.fnUntraced(function* (journal: Journal, searchProject = false) {
        const entry = currentEntry(journal)
        const { items, file } = yield* read(entry)
        const searches = searchProject && items.length === 0
        const [first] = searches || journal.some(({ kind }) => kind === "aside") ? yield* readResumable(journal) : []
        const mentioned = first && (searches || first.entry.sessionKey === entry?.sessionKey)
        return {
          list: items,
          ...(file && { file }),
          ...(entry && { entry: entry.id }),
          ...(mentioned && { resumable: toOffer(first) }),
        }
      })

      const publish = (session: string, journal: Journal): Effect.Effect<void, StoreError> =>
        Effect.map(view(journal), (shown) => host.publish(session, shown))

      return Lists.of({
        read,
        current: (journal) => read(currentEntry(journal)),
        readEdits,
        readResumable,
        view,
        publish,
        write: (session, changes) =>
          Effect.tap(store.write(session, changes), (journal) => Effect.ignore(publish(session, journal))),
      })
    }),
  )
}

export function toOffer({ entry, list: { items, file }, isSetAside }: SavedList): Offer {
  return {
    entry: entry.id,
    session: sessionOf(entry.sessionKey),
    isSetAside,
    first: (openItems(items)[0] ?? items[0])?.content ?? "",
    open: items.filter(isOpen).length,
    total: items.length,
    ...(file && { file }),
    time: entry.written,
  }
}

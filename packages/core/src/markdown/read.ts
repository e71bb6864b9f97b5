// The boxes of a Markdown checklist. A box is a sub-step of the nearest box that it is indented under.
import { type Line, readLines } from "./lines.ts"
import { type MarkedStatus, readMarked } from "./marker.ts"
import { type Bullet, isIndentedUnder, type Prefix, readPrefix } from "./prefix.ts"

export interface Box {
  readonly text: string
  readonly done: boolean
  /** The character in the box as written, or "" for "[]". */
  readonly mark: string
  /** A position in the returned array. */
  readonly parent: number | undefined
  /** The nearest heading above. */
  readonly group: string | undefined
  readonly note?: string
  /** The index in the source of the character inside the box. */
  readonly offset: number
  /** From our own marker, and only while the box is open. */
  readonly status?: Exclude<MarkedStatus, "verified">
  /** From our own marker, and only while the box is ticked. */
  readonly verified?: boolean
  readonly verify?: string
  /** Positions in the returned array, from our own marker. */
  readonly after?: ReadonlyArray<number>
}

/** A box whose text and details are still the lines that they were written on. */
interface Draft extends Pick<Box, "mark" | "offset" | "parent" | "group"> {
  readonly text: Array<string>
  readonly details: Partial<Record<string, Array<string>>>
}

/** A list item that later lines may be indented under. */
interface OpenItem {
  readonly bullet: Bullet
  readonly draft: Draft | undefined
  /** The position of this item's box, or else of the nearest box around it. */
  readonly nearestBox: number | undefined
}

/** The groups are the opening bracket with any padding, and the mark. A star after the box means "optional" in Kiro. */
const BOX = /^(\[(?:\s(?=[^\s\]]))?)([^[\]]\ufe0f?|)\s?\](?:\\?\*(?=\s|$))?/u
/** Spec-kit explains its [P] label in a bullet of every plan, and [1] is a citation. */
const LABEL = /^[P\d]$/
/** A line under a box that says something about it. The group is the detail's name. */
const DETAIL = /^([Nn]ote(?=:\s)|[Vv]erify(?=:\s*`)):/
const CODE_SPAN = /^(`+)(?!`)(.*?[^`])\1(?!`)/

export function readBoxes(source: string): ReadonlyArray<Box> {
  const drafts: Array<Draft> = []
  const openItems: Array<OpenItem> = []
  let group: string | undefined
  // The text or the detail that a wrapped line would continue.
  let paragraph: Array<string> | undefined

  for (const line of readLines(source)) {
    const prefix = readPrefix(line.text)
    const content = line.text.slice(prefix.length)
    const box = prefix.bullet && matchBox(content)
    const isWrapped = !box && continuesParagraph(line, prefix)
    if (!isWrapped) closeItems(openItems, prefix)
    const around = openItems.at(-1)

    const isExample = line.role === "indented" && around?.nearestBox === undefined
    if (line.role === "code" || isExample) {
      paragraph = undefined
      continue
    }

    if (box && prefix.bullet) {
      paragraph = [content.slice(box.length)]
      const offset = line.offset + prefix.length + box.markIndex
      const draft: Draft = { mark: box.mark, offset, parent: around?.nearestBox, group, text: paragraph, details: {} }
      openItems.push({ bullet: prefix.bullet, draft, nearestBox: drafts.length })
      drafts.push(draft)
      continue
    }

    const detail = DETAIL.exec(content)
    if (detail?.[1] && around?.draft) {
      paragraph = [content.slice(detail[0].length)]
      around.draft.details[detail[1].toLowerCase()] ??= paragraph
    } else if (isWrapped && !content.startsWith("|")) {
      paragraph?.push(around?.bullet.quotes ? line.text.replace(/^[\s>]+/, "") : line.text)
    } else {
      paragraph = undefined
    }

    if (line.title !== undefined) group = readMarked(line.title).text || undefined
    if (prefix.bullet && !isWrapped)
      openItems.push({ bullet: prefix.bullet, draft: undefined, nearestBox: around?.nearestBox })
  }
  return finishBoxes(drafts)
}

function matchBox(content: string): { mark: string; markIndex: number; length: number } | undefined {
  const [whole, opening = "", mark = ""] = BOX.exec(content) ?? []
  if (!whole || LABEL.test(mark)) return undefined
  const next = content.charAt(whole.length)
  const standsAlone = next.trim() === ""
  // "[x]text" is a box that lacks its space, but "[x](url)" is a link and "[]string" is a type.
  const lacksSpace = /^[\sxX]$/.test(mark) && !"([:".includes(next)
  return standsAlone || lacksSpace ? { mark, markIndex: opening.length, length: whole.length } : undefined
}

/** To the parser an over-indented bullet is a wrapped line. A number such as "2024." really is one. */
function continuesParagraph(line: Line, { bullet }: Prefix): boolean {
  return line.role === "wrapped" && (!bullet || Number.parseInt(bullet.symbol, 10) > 1)
}

function closeItems(openItems: Array<OpenItem>, prefix: Prefix): void {
  openItems.length = openItems.findLastIndex((item) => isIndentedUnder(prefix, item.bullet)) + 1
}

function finishBoxes(drafts: ReadonlyArray<Draft>): ReadonlyArray<Box> {
  const marked = drafts.map((draft) => ({ draft, marker: readMarked(joinLines(draft.text)) }))
  const positions = new Map<number, number>()
  for (const [position, { marker }] of marked.entries()) {
    if (marker.id !== undefined && !positions.has(marker.id)) positions.set(marker.id, position)
  }
  return marked.map(({ draft: { mark, parent, group, offset, details }, marker }) => {
    const done = mark === "x" || mark === "X"
    const note = details.note && readMarked(joinLines(details.note)).text
    const verify = details.verify && CODE_SPAN.exec(joinLines(details.verify))?.[2]?.trim()
    const after = marker.after?.flatMap((id) => positions.get(id) ?? [])
    return {
      text: marker.text,
      done,
      mark,
      parent,
      group,
      offset,
      ...(note && { note }),
      ...(verify && { verify }),
      ...(marker.status && marker.status !== "verified" && !done && { status: marker.status }),
      ...(marker.status === "verified" && done && { verified: true }),
      ...(after?.length && { after }),
    }
  })
}

function joinLines(lines: ReadonlyArray<string>): string {
  return lines
    .map((line) => line.trim())
    .join(" ")
    .trim()
}

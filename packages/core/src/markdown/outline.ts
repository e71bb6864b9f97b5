// Tracks the headings, list items and boxes above the current line, to find each box's parent and group.
import type { FileItem } from "../list/item.ts"
import { comparable } from "../list/plain.ts"
import { labelOf, withoutLabel } from "../list/wording.ts"
import type { Bullet, Prefix } from "./lines.ts"

interface Section {
  readonly level: number
  readonly title: string
  readonly isOptional: boolean
  readonly box: number | undefined
  /** The first box under this heading, or the next box if it has none. */
  readonly firstBox: number
}

type BoxPosition = Pick<FileItem, "parent" | "headings" | "group" | "ordinal">

/** One column is more often a slip than a sub-step. */
const SMALLEST_INDENT = 2
/** "Optional tasks" and "Phase 4 (optional)", but not "Optional chaining support". */
const OPTIONAL_HEADING =
  /^\P{L}{0,9}optional(?:$| ?[:(/]| [–—-] | (?:task|item|step|work|extra|improvement|enhancement|follow-?up|feature|goal|polish|clean-?up)s?(?:$| ?[:(/]| [–—-] ))|[([]optional(?:[)\],;]| [–—-] )|[:,–—-] optional$/u

/** Boxes are given by their positions. */
export class Outline {
  private sections: Array<Section> = []
  /** The list items that later lines may be indented under, each with its own box or the nearest one around it. */
  private readonly listItems: Array<{ readonly bullet: Bullet; readonly box: number | undefined }> = []
  private readonly boxes: Array<BoxPosition & { readonly number: string | undefined }> = []
  /** The number of the last box of an ordered list in this section, by the box around that list. */
  private readonly numbered = new Map<number | undefined, { readonly written: number; readonly ordinal: number }>()
  /** The latest box of the section that is indented under no other. Lines that are not indented go on with it. */
  private outerBox: number | undefined

  /** The box that the line is indented under. */
  get enclosingBox(): number | undefined {
    return this.listItems.at(-1)?.box
  }

  /** The box that the current line belongs to. */
  get owner(): number | undefined {
    return this.enclosingBox ?? this.outerBox ?? this.headingBox
  }

  /** The heading directly above the current line, if it has no box itself and no box has come under it yet. */
  get openHeading(): { readonly box: number; readonly headings: ReadonlyArray<string> } | undefined {
    const section = this.sections.at(-1)
    if (!section || section.box !== undefined || section.firstBox !== this.boxes.length) return undefined
    return { box: section.firstBox, headings: this.headings }
  }

  get isUnderOptionalHeading(): boolean {
    return this.sections.some(({ isOptional }) => isOptional)
  }

  private get headings(): ReadonlyArray<string> {
    return this.sections.map(({ title }) => title).filter(Boolean)
  }

  private get headingBox(): number | undefined {
    return this.sections.findLast(({ box }) => box !== undefined)?.box
  }

  /** Leaves the list items that the line is not indented under. */
  moveTo(prefix: Prefix, followsBlank: boolean): void {
    const wasInBox = this.enclosingBox !== undefined
    const isAround = ({ quotes, column }: Bullet): boolean => (prefix.indents[quotes] ?? 0) >= column + SMALLEST_INDENT
    this.listItems.length = this.listItems.findLastIndex(({ bullet }) => isAround(bullet)) + 1
    const isSiblingOfBox = wasInBox && prefix.bullet && !followsBlank && this.enclosingBox === undefined
    if (isSiblingOfBox) this.endList()
  }

  endList(): void {
    this.outerBox = undefined
  }

  addBullet(bullet: Bullet): void {
    this.listItems.push({ bullet, box: this.enclosingBox })
  }

  addBulletBox(bullet: Bullet, text: string): BoxPosition {
    const box = this.boxes.length
    const place = this.addBox(text, this.enclosingBox ?? this.headingBox)
    const ordinal = this.ordinalOf(bullet)
    if (this.enclosingBox === undefined) this.outerBox = box
    this.listItems.push({ bullet, box })
    return { ...place, ordinal }
  }

  addHeading(level: number, title: string, box?: number): void {
    this.endSections(level)
    const isOptional = OPTIONAL_HEADING.test(withoutLabel(comparable(title)))
    this.sections.push({ level, title, isOptional, box, firstBox: this.boxes.length })
  }

  addHeadingBox(level: number, title: string): BoxPosition {
    this.endSections(level)
    const place = this.addBox(title, this.headingBox)
    this.addHeading(level, title, this.boxes.length - 1)
    return place
  }

  /** A list that is written 1, 1, 1 is shown as 1, 2, 3. */
  private ordinalOf({ symbol }: Bullet): number | undefined {
    const written = Number.parseInt(symbol, 10)
    if (Number.isNaN(written)) return undefined
    const previous = this.numbered.get(this.enclosingBox)
    const ordinal = written === 1 && previous?.written === 1 ? previous.ordinal + 1 : written
    this.numbered.set(this.enclosingBox, { written, ordinal })
    return ordinal
  }

  private endSections(level: number): void {
    this.numbered.clear()
    this.sections = this.sections.filter((section) => section.level < level)
    this.endList()
  }

  /** "2.1" is a sub-step of "2" even where it is not indented under it. */
  private addBox(text: string, around: number | undefined): BoxPosition {
    const group = this.sections.findLast(({ box }) => box === undefined)?.title || undefined
    const number = labelOf(text)?.number
    let parent = number?.includes(".") ? this.boxes.length - 1 : around
    for (let box = this.boxes[parent ?? -1]; parent !== around; box = this.boxes[parent ?? -1]) {
      if (box && box.group === group && number?.startsWith(`${box.number}.`)) break
      parent = box ? box.parent : around
    }
    const place = { parent, group, headings: this.headings }
    this.boxes.push({ ...place, number })
    return place
  }
}

// The host's own Solid and OpenTUI. An installed plugin can load neither JSX nor a bare `solid-js`, only these names,
// which are internal to OpenTUI and so appear in this file alone.
// @ts-expect-error The host provides this module.
import * as opentui from "opentui:runtime-module:%40opentui%2Fsolid"
// @ts-expect-error The host provides this module.
import * as solid from "opentui:runtime-module:solid-js"

/** The little that we use of an OpenTUI renderable. */
export interface Node {
  readonly width: number
  readonly parent: Node | null
  readonly plainText?: string
  visible: boolean
  getChildren(): ReadonlyArray<Node>
}

interface Solid {
  createSignal<A>(value: A, options?: { equals: false }): [() => A, (value: A) => void]
  createMemo<A>(
    compute: (previous: A | undefined) => A,
    initial?: A,
    options?: { equals: (a: A, b: A) => boolean },
  ): () => A
  createEffect(effect: () => void): void
  createRoot<A>(body: (dispose: () => void) => A): A
  createComponent<Props>(component: (props: Props) => unknown, props: Props): Node
  getOwner(): { readonly context: Readonly<Record<symbol, Record<string, unknown> | undefined>> | null } | null
  indexArray<A, B>(list: () => ReadonlyArray<A>, map: (item: () => A, index: number) => B): () => ReadonlyArray<B>
  onCleanup(cleanup: () => void): void
  untrack<A>(read: () => A): A
}

export const {
  createSignal,
  createMemo,
  createEffect,
  createRoot,
  createComponent,
  getOwner,
  indexArray,
  onCleanup,
  untrack,
}: Solid = solid

export const useTerminalDimensions: () => () => { readonly width: number; readonly height: number } =
  opentui.useTerminalDimensions

/** A memo whose readers run again only when its value has changed in content. */
export function createStableMemo<A>(compute: () => A): () => A {
  return createMemo(compute, undefined, { equals: Bun.deepEquals })
}

/** Getters among the properties, and children that are functions, are reactive. */
export function element(tag: "box" | "text" | "span", properties: object, ...children: ReadonlyArray<unknown>): Node {
  const node: Node = opentui.createElement(tag)
  opentui.spread(node, properties, true)
  for (const child of children) opentui.insert(node, child, null)
  return node
}

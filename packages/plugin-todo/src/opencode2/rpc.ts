import { ID } from "../protocol.ts"

const anything = { type: "object" } as const

/** The shapes are those of `protocol.ts`, but those of `pill` are in `gui/view.ts`. The server side decodes what it is asked. */
export const RPC = {
  id: ID,
  methods: { ask: { input: anything, output: anything }, pill: { input: anything, output: anything } },
  events: { notice: { schema: anything } },
} as const

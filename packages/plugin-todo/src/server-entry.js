// The hosts' way to server.ts, on Bun and on Node.
import { stripTypesOnNode } from "./install/strip-types.js"

stripTypesOnNode()

export default (await import("./server.ts")).default

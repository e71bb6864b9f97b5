import { createRequire } from "node:module"

/** Loads a library at once, where it is first needed. For those that most sessions never use, to keep the start quick. */
export const loadLibrary: <Library>(name: string) => Library = createRequire(import.meta.url)

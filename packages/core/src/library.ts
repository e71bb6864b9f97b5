import { createRequire } from "node:module"

/**
 * Loads a library synchronously when it is first needed, so that the plugin starts without those that are seldom used.
 */
export const loadLibrary: <Library>(name: string) => Library = createRequire(import.meta.url)

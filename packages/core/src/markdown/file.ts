// A checklist's bytes as text. The byte order mark is kept, so that encoding the text gives the same bytes again.

/** Gives undefined for anything that is not UTF-8. */
export function decodeChecklist(bytes: Uint8Array): string | undefined {
  try {
    return new TextDecoder("utf-8", { fatal: true, ignoreBOM: true }).decode(bytes)
  } catch {
    return undefined
  }
}

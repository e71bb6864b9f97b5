const haystack = (track) => `${track.title} ${track.album}`.toLowerCase()

export function search(library, query) {
  const words = query.toLowerCase().split(/\s+/).filter(Boolean)
  if (words.length === 0) return []
  return library.filter((track) => words.every((word) => haystack(track).includes(word)))
}

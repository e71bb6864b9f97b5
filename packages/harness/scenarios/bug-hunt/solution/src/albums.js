// Tags are read from the files as text, so `number` is a string such as "7".
export function albumTracks(library, album) {
  return library.filter((track) => track.album === album).sort((a, b) => Number(a.number) - Number(b.number))
}

export function albumNames(library) {
  return [...new Set(library.map((track) => track.album))].sort()
}

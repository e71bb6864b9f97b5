export function parsePlaylist(text) {
  return text.split("\n").filter((line) => line !== "" && !line.startsWith("#"))
}

export function writePlaylist(tracks) {
  const entries = tracks.map((track) => `#EXTINF:${track.seconds},${track.title}\n${track.path}\n`)
  return `#EXTM3U\n${entries.join("")}`
}

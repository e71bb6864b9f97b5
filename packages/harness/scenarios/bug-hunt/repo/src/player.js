import { albumTracks } from "./albums.js"
import { parsePlaylist } from "./m3u.js"
import { createQueue } from "./queue.js"
import { clock } from "./time.js"

export const playAlbum = (library, album) => createQueue(albumTracks(library, album))

export function importPlaylist(library, text) {
  return parsePlaylist(text).map(
    (path) => library.find((track) => track.path === path) ?? { path, error: "file not found" },
  )
}

export function nowPlaying(queue) {
  const track = queue.current()
  return track ? `${track.title} (${clock(track.seconds)})` : "Stopped"
}

import assert from "node:assert/strict"

export default {
  "track length": async (repo) => {
    const { clock } = await import(`${repo}/src/time.js`)
    assert.deepEqual(
      [185, 60, 754.9].map((seconds) => clock(seconds)),
      ["3:05", "1:00", "12:34"],
    )
  },
  "album order": async (repo) => {
    const { albumTracks } = await import(`${repo}/src/albums.js`)
    const library = ["10", "2", "1", "11"].map((number) => ({ album: "Tides", number }))
    library.push({ album: "Other", number: "3" })
    assert.deepEqual(
      albumTracks(library, "Tides").map((track) => Number(track.number)),
      [1, 2, 10, 11],
    )
  },
  "search case": async (repo) => {
    const { search } = await import(`${repo}/src/search.js`)
    const library = [
      { title: "Blue Hour", album: "Tides" },
      { title: "Red Sky", album: "Tides" },
    ]
    for (const query of ["blue", "Blue", "TIDES hour"]) assert.deepEqual(search(library, query), [library[0]])
  },
  "queue removal": async (repo) => {
    const { createQueue } = await import(`${repo}/src/queue.js`)
    const queue = createQueue(["a", "b", "c", "d", "e"].map((title) => ({ title })))
    queue.next()
    queue.next()
    queue.remove(0)
    assert.equal(queue.current().title, "c")
    queue.remove(2)
    assert.equal(queue.current().title, "c")
    assert.equal(queue.next().title, "e")
  },
  "windows playlists": async (repo) => {
    const { importPlaylist } = await import(`${repo}/src/player.js`)
    const library = [{ path: "blue hour.mp3" }, { path: "red.mp3" }]
    for (const end of ["\r\n", "\n"]) {
      assert.deepEqual(importPlaylist(library, ["#EXTM3U", "blue hour.mp3", "", "red.mp3", ""].join(end)), library)
    }
  },
}

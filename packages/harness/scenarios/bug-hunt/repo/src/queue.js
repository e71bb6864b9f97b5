export function createQueue(initial) {
  const tracks = [...initial]
  let position = 0
  return {
    current: () => tracks[position],
    next() {
      if (position < tracks.length) position++
      return tracks[position]
    },
    remove(index) {
      tracks.splice(index, 1)
    },
  }
}

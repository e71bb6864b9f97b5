export function clock(seconds) {
  const whole = Math.floor(seconds)
  return `${Math.floor(whole / 60)}:${String(whole % 60).padStart(2, "0")}`
}

export function totalSeconds(tracks) {
  return tracks.reduce((sum, track) => sum + track.seconds, 0)
}

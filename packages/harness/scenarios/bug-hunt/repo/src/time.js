export function clock(seconds) {
  const whole = Math.floor(seconds)
  return `${Math.floor(whole / 60)}:${whole % 60}`
}

export function totalSeconds(tracks) {
  return tracks.reduce((sum, track) => sum + track.seconds, 0)
}

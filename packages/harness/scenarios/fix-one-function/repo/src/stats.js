export function median(scores) {
  if (scores.length === 0) return undefined
  const sorted = [...scores].sort((a, b) => a - b)
  return sorted[Math.floor(sorted.length / 2)]
}

export function best(scores) {
  return scores.length === 0 ? undefined : Math.max(...scores)
}

export function median(scores) {
  if (scores.length === 0) return undefined
  const sorted = [...scores].sort((a, b) => a - b)
  const middle = Math.floor(sorted.length / 2)
  return sorted.length % 2 === 1 ? sorted[middle] : (sorted[middle - 1] + sorted[middle]) / 2
}

export function best(scores) {
  return scores.length === 0 ? undefined : Math.max(...scores)
}

export const byTime = (minutes) => minutes.toSorted((a, b) => a - b)

export const byTime = (minutes) => minutes.toSorted()

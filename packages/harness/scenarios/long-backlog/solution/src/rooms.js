/** Minutes since midnight for an HH:MM time. */
export function toMinutes(clock) {
  const match = /^(\d{2}):([0-5]\d)$/.exec(clock)
  if (!match) throw new Error(`Not a time: ${clock}`)
  return Number(match[1]) * 60 + Number(match[2])
}

export function toClock(minutes) {
  const pad = (value) => String(value).padStart(2, "0")
  return `${pad(Math.floor(minutes / 60))}:${pad(minutes % 60)}`
}

const standing = (bookings) => bookings.filter((booking) => !booking.cancelled)

/** The bookings that overlap a wanted time. One that ends just as it starts does not. */
export function clashes(bookings, wanted) {
  return standing(bookings).filter(
    (booking) => toMinutes(booking.start) < toMinutes(wanted.end) && toMinutes(wanted.start) < toMinutes(booking.end),
  )
}

/** Total booked time, for the usage figures. */
export function minutesBooked(bookings) {
  return standing(bookings).reduce((sum, booking) => sum + toMinutes(booking.end) - toMinutes(booking.start), 0)
}

/** The times that can be offered to a reader, earliest first. */
export function freeSlots(bookings, hours, minimum = 30) {
  const close = toMinutes(hours.close)
  const busy = standing(bookings)
    .map((booking) => [toMinutes(booking.start), toMinutes(booking.end) + 10])
    .sort((a, b) => a[0] - b[0])
  const slots = []
  let free = toMinutes(hours.open)
  for (const [from, until] of [...busy, [close, close]]) {
    const start = Math.ceil(free / 15) * 15
    const end = Math.floor(Math.min(from, close) / 15) * 15
    if (end > start && end - start >= minimum) slots.push({ start: toClock(start), end: toClock(end) })
    free = Math.max(free, until)
  }
  return slots
}

/** Adds a reader's booking. A card gets at most three hours a day in a room; staff bookings do not come through here. */
export function book(bookings, wanted) {
  if (toMinutes(wanted.end) <= toMinutes(wanted.start)) throw new RangeError("A booking must end after it starts")
  if (clashes(bookings, wanted).length > 0) throw new Error("The room is taken at that time")
  const own = bookings.filter((booking) => booking.card === wanted.card)
  if (minutesBooked([...own, wanted]) > 180) throw new Error("That would be more than three hours in one day")
  return [...bookings, wanted]
}

/** Cancelled bookings are kept, so that the desk can see who often cancels. */
export function cancel(bookings, id) {
  return bookings.map((booking) => (booking.id === id ? { ...booking, cancelled: true } : booking))
}

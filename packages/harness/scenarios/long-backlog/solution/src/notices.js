const SMS_LENGTH = 160

/** Fills in a notice template. */
export function fill(template, values) {
  const kept = template.replace(/\{\?(\w+)\}(.*?)\{\/\1\}/gs, (_, key, passage) => (values[key] ? passage : ""))
  return kept.replace(/\{(\w+)(?:\|([^}]*)|#([^/{}]*)\/([^/{}]*))?\}/g, (_, key, fallback, one, many) => {
    const value = values[key] ?? fallback
    if (value === undefined) throw new Error(`No value for ${key}`)
    return one === undefined ? String(value) : `${value} ${value === 1 ? one : many}`
  })
}

/** The reader's preferred channel if we have the details for it, and otherwise the cheapest that we do have. */
export function channelFor(reader) {
  const available = []
  if (reader.email) available.push("email")
  if (reader.mobile) available.push("sms")
  available.push("post")
  return available.includes(reader.prefers) ? reader.prefers : available[0]
}

/** A notice ready for the outbox. */
export function compose(reader, template, values) {
  const channel = channelFor(reader)
  const text = fill(template, { name: reader.name, ...values })
  const to = { email: reader.email, sms: reader.mobile, post: reader.address }[channel]
  return { channel, to, text: channel === "sms" ? text.slice(0, SMS_LENGTH) : text }
}

/**
 * Divides the outbox into what can go now and what must wait. Text messages are not sent between nine at night and
 * eight in the morning, and letters are printed in one run on weekdays.
 */
export function release(outbox, { hour, weekday }) {
  const allowed = {
    email: true,
    sms: hour >= 8 && hour < 21,
    post: weekday >= 1 && weekday <= 5,
  }
  return {
    send: outbox.filter((notice) => allowed[notice.channel]),
    wait: outbox.filter((notice) => !allowed[notice.channel]),
  }
}

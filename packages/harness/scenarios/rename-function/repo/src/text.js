export function cleanWhitespace(text) {
  return text.replace(/\s+/g, " ").trim()
}

export function clean(title) {
  return cleanWhitespace(title)
    .toLowerCase()
    .replace(/[^a-z0-9]+/g, "-")
    .replace(/^-|-$/g, "")
}

import * as text from "./text.js"

const FILTERS = new Map([
  ["slugify", text.slugify],
  ["cleanWhitespace", text.cleanWhitespace],
])

export function render(template, values) {
  return template.replace(/\{\{(.+?)\}\}/g, (_, expression) => {
    const [key, ...names] = expression.split("|").map((part) => part.trim())
    return names.reduce((value, name) => {
      const filter = FILTERS.get(name)
      if (!filter) throw new Error(`Unknown filter: ${name}`)
      return filter(value)
    }, String(values[key]))
  })
}

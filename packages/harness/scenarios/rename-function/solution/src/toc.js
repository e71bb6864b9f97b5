import { render } from "./template.js"

const ENTRY = '<li><a href="#{{ heading | slugify }}">{{ heading | cleanWhitespace }}</a></li>'

export function contents(markdown) {
  const headings = [...markdown.matchAll(/^## (.+)$/gm)].map((match) => match[1])
  return headings.map((heading) => render(ENTRY, { heading })).join("\n")
}

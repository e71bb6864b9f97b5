import * as text from "./text.js"

export function tagPages(posts) {
  const pages = {}
  for (const post of posts) {
    for (const tag of new Set(post.tags.map(text.slugify))) {
      const url = `/tags/${tag}/`
      pages[url] ??= []
      pages[url].push(post.title)
    }
  }
  return pages
}

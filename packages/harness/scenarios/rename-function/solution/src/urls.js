import { slugify } from "./text.js"

export function postUrl(post) {
  const [year, month] = post.date.split("-")
  const section = post.draft ? "drafts" : `${year}/${month}`
  return `/${section}/${slugify(post.title)}/`
}

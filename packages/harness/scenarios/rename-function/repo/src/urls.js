import { clean } from "./text.js"

export function postUrl(post) {
  const [year, month] = post.date.split("-")
  const section = post.draft ? "drafts" : `${year}/${month}`
  return `/${section}/${clean(post.title)}/`
}

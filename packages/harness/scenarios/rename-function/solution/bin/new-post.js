import { slugify } from "../src/index.js"

const title = process.argv.slice(2).join(" ")
if (!title) {
  console.error("usage: new-post TITLE")
  process.exit(2)
}
console.log(`posts/${slugify(title)}.md`)

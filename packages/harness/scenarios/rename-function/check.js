import assert from "node:assert/strict"
import { execFileSync } from "node:child_process"
import { readFileSync } from "node:fs"

const run = (repo, ...args) =>
  execFileSync(process.execPath, args, { cwd: repo, encoding: "utf8", stdio: "pipe", timeout: 10_000 })

// A caller gives the same output before and after, so it only counts once the old name is gone.
async function renamed(repo) {
  const text = await import(`${repo}/src/text.js`)
  assert.equal(text.clean, undefined)
  assert.equal(text.slugify(" Tea & Toast! "), "tea-toast")
  assert.equal(text.cleanWhitespace(" a  b "), "a b")
}

export default {
  definition: renamed,
  "public export": async (repo) => {
    const api = await import(`${repo}/src/index.js`)
    assert.equal(api.slugify("A B"), "a-b")
    assert.equal(api.cleanWhitespace(" A  B"), "A B")
    assert.equal(api.clean, undefined)
  },
  "post urls": async (repo) => {
    await renamed(repo)
    const { postUrl } = await import(`${repo}/src/urls.js`)
    assert.equal(postUrl({ date: "2024-03-09", title: "First Frost" }), "/2024/03/first-frost/")
  },
  "tag pages": async (repo) => {
    await renamed(repo)
    const { tagPages } = await import(`${repo}/src/tags.js`)
    assert.deepEqual(tagPages([{ title: "T", tags: ["Slow Food", "slow food"] }]), { "/tags/slow-food/": ["T"] })
  },
  "template filter": async (repo) => {
    const { render } = await import(`${repo}/src/template.js`)
    assert.equal(render("{{ t | slugify }}/{{ t | cleanWhitespace }}", { t: "A  B" }), "a-b/A B")
    assert.throws(() => render("{{ t | clean }}", { t: "A" }))
  },
  "table of contents": async (repo) => {
    await renamed(repo)
    const { contents } = await import(`${repo}/src/toc.js`)
    assert.equal(contents("## Day  One\ntext"), '<li><a href="#day-one">Day One</a></li>')
  },
  "new-post script": async (repo) => {
    await renamed(repo)
    assert.equal(run(repo, "bin/new-post.js", "Late", "Apples").trim(), "posts/late-apples.md")
  },
  tests: async (repo) => {
    run(repo, "test/run.js")
    for (const file of ["test/text.js", "test/template.js"]) {
      run(repo, file)
      assert.match(readFileSync(`${repo}/${file}`, "utf8"), /slugify/)
    }
  },
}

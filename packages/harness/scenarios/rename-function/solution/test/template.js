import assert from "node:assert/strict"
import { render } from "../src/template.js"

assert.equal(render("<h1>{{ title }}</h1>", { title: "Rye Bread" }), "<h1>Rye Bread</h1>")
assert.equal(render("{{ title | slugify }}.html", { title: "Rye Bread" }), "rye-bread.html")
assert.throws(() => render("{{ title | shout }}", { title: "x" }), /Unknown filter/)

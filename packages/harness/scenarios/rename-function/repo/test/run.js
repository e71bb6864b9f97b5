import "./text.js"
import "./template.js"

console.log("ok")

// OpenCode 2.1 ignores a directory's `exports`, and looks for this file.
export { default } from "./packages/plugin-todo/src/server-entry.js"

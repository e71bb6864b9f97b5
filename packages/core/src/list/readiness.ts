export * from "./tree.ts"

export * from "./lines.ts"

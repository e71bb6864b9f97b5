export * from "./files.ts"

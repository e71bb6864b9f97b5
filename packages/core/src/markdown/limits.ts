export * from "./read.ts"

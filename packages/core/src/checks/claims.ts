export * from "./passes.ts"

export * from "./results.ts"

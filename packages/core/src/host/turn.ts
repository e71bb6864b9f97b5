export * from "./memory.ts"

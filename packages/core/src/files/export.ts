export * from "./access.ts"

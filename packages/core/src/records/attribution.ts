export * from "./records.ts"

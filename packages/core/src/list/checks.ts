export * from "./progress.ts"

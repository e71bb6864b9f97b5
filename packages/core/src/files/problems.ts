export * from "./linked-files.ts"

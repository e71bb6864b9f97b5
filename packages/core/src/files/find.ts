export * from "./checklist-file.ts"

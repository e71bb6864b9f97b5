export * from "./wording.ts"

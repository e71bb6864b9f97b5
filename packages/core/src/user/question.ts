export * from "./actions.ts"

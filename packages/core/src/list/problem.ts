export * from "./item.ts"

export * from "./linked.ts"

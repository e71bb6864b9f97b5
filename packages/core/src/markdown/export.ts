export * from "./write.ts"

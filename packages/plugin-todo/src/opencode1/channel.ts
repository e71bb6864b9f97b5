export * from "../protocol.ts"

export * from "./reconcile.ts"

import { afterAll } from "bun:test"
import { stopHosts } from "./support/hosts.ts"

// Removing what the hosts have installed takes a while on a busy machine.
afterAll(stopHosts, 120_000)

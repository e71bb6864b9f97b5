import { afterAll } from "bun:test"
import { stopHosts } from "./support/hosts.ts"

afterAll(stopHosts)

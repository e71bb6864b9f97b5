// OpenCode 1 gives plugins no RPC. Its `tui.command.execute` event carries any string to the server's plugins and to
// every attached interface, which ignore commands that they do not know, so our messages travel as such commands.
import { type Answer, ID, type Notice, type Question } from "../protocol.ts"

export type Envelope =
  | { readonly id: string; readonly question: Question }
  | { readonly id: string; readonly answer: Answer }
  | { readonly notice: Notice }

const PREFIX = `${ID}:`

export function seal(envelope: Envelope): { type: "tui.command.execute"; properties: { command: string } } {
  return { type: "tui.command.execute", properties: { command: PREFIX + JSON.stringify(envelope) } }
}

export function unseal(command: string): Envelope | undefined {
  return command.startsWith(PREFIX) ? JSON.parse(command.slice(PREFIX.length)) : undefined
}

// Asks the plugin's server side a question over the channel that its terminal interface uses.
import { type Answer, ID, type Question, seal, unseal } from "#plugin/protocol"
import type { Server } from "./server.ts"

export async function ask(server: Server, directory: string, question: Question): Promise<Answer> {
  if (server.version === 2)
    return (await server.request<{ output: Answer }>(directory, "POST", `/rpc/${ID}/ask`, { input: question })).output
  const id = crypto.randomUUID()
  const events = await server.fetch(directory, "GET", "/event")
  let pending = ""
  for await (const chunk of (events.body as ReadableStream<Uint8Array<ArrayBuffer>>).pipeThrough(
    new TextDecoderStream(),
  )) {
    const frames = (pending + chunk).split("\n\n")
    pending = frames.pop() ?? ""
    for (const frame of frames) {
      const { type, properties } = JSON.parse(frame.slice(frame.indexOf("{")))
      if (type === "server.connected") await server.request(directory, "POST", "/tui/publish", seal({ id, question }))
      const envelope = type === "tui.command.execute" ? unseal(properties.command) : undefined
      if (envelope && "answer" in envelope && envelope.id === id) return envelope.answer
    }
  }
  throw new Error("The host closed its event stream without an answer.")
}

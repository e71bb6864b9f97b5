// A relay on loopback that sets how llama-server samples each reply. A host's configuration could only give every request
// the same seed, and a model that draws the same random numbers for each reply repeats itself more than it would in use.
export interface Sampling {
  readonly temperature: number
  /** Each request's seed is made of this and the request's number. */
  readonly seed: string
}

/** SmolLM3's publisher recommends this `top_p`. The other two are the defaults of Transformers. */
const CUT_OFFS = { top_p: 0.95, top_k: 50, min_p: 0 }
/** Left to make several, a small model writes a file in the same reply that reads it, or repeats a call until it is cut off. */
const ONE_CALL_A_REPLY = { parallel_tool_calls: false }
/**
 * SmolLM3 often leaves out the fence around a call, and the server would then pass the call on as prose. So a reply that
 * opens with a brace is started again, from the fence.
 */
const OPENED_CALL = { role: "assistant", content: "```json\n" }

/** Gives the relay's address. It is stopped by `cleanup`. */
export function samplingRelay(
  serverURL: string,
  { temperature, seed }: Sampling,
  cleanup: AsyncDisposableStack,
): string {
  let requests = 0
  const relay = Bun.serve({
    hostname: "127.0.0.1",
    port: 0,
    idleTimeout: 0,
    fetch: async (request) => {
      const sampling = { temperature, seed: Bun.hash.crc32(`${seed} ${requests++}`), ...CUT_OFFS, ...ONE_CALL_A_REPLY }
      const sent = (await request.json()) as { readonly messages: ReadonlyArray<object> }
      const ask = (changes: object, signal: AbortSignal): Promise<Response> => {
        const body = JSON.stringify({ ...sent, ...sampling, ...changes })
        const options = { method: "POST", body, signal, timeout: false }
        return fetch(`${serverURL}${new URL(request.url).pathname}`, options)
      }
      const first = new AbortController()
      const reply = await ask({}, AbortSignal.any([request.signal, first.signal]))
      if (!(await opensWithBrace(reply.clone().body))) return reply
      first.abort()
      // Unless the call is required, the server does not hold it to its grammar, and refuses the reply if prose follows it.
      return ask({ messages: [...sent.messages, OPENED_CALL], tool_choice: "required" }, request.signal)
    },
  })
  cleanup.defer(() => relay.stop(true))
  return relay.url.origin
}

/** Reads a streamed reply only as far as its first text or call. */
async function opensWithBrace(body: Response["body"]): Promise<boolean> {
  let stream = ""
  for await (const chunk of body?.pipeThrough(new TextDecoderStream()) ?? []) {
    stream += chunk
    const opening = /"tool_calls"|"content":"(?:\\n| )*([^"\\ ])/.exec(stream)
    if (opening) return opening[1] === "{"
  }
  return false
}

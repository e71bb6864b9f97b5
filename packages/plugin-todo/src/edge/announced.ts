// Another plugin may rewrite a command before our hook sees it. Both hosts also announce each call in an event, which
// usually still has the command as the model typed it.
import { same } from "#core/list/same"
import { Recent } from "#core/recent"
import { typedIn } from "./actions.ts"

export class AnnouncedCommands {
  /** Some providers give several calls one id. An id that is ambiguous, or was already taken, maps to undefined. */
  private readonly inputs = new Recent<unknown>(32)

  note(message: string, id: string, input: unknown): void {
    if (!typedIn(input).command) return
    const key = `${message} ${id}`
    // The host may announce one call several times.
    const isAmbiguous = this.inputs.has(key) && !same(this.inputs.get(key), input)
    this.inputs.set(key, isAmbiguous ? undefined : input)
  }

  /** Returns the call's input as the model typed it, if that is known. */
  take(message: string, id: string): unknown {
    const key = `${message} ${id}`
    const input = this.inputs.get(key)
    this.inputs.set(key, undefined)
    return input
  }
}

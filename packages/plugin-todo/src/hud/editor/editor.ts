// Runs the editor. Keys that are typed while the server works wait their turn, so each acts on the list that the keys
// before it have made, and fast typing does exactly what slow typing does.
import type { View } from "#core/host/view"
import { press } from "./keys.ts"
import { NO_ANSWER, Refused, type Requests } from "./requests.ts"
import { type Input, initial, type Mode, type State, type Step, say, withView } from "./state.ts"

export interface Surroundings {
  show(state: State): void
  /** How far the page that is being read can scroll. */
  lastTop(state: State): number
  close(): void
}

export class Editor {
  state: State
  private readonly waiting: Array<{ readonly input: Input; readonly passOn?: (() => void) | undefined }> = []
  private working = false
  private closed = false
  /** A view that came while we were working. */
  private news: View | undefined
  /** The entry in the last answer. Notices travel apart from answers, and one about an earlier edit may come later. */
  private answeredEntry = 0
  private readonly requests: Requests
  private readonly surroundings: Surroundings

  constructor(view: View, requests: Requests, surroundings: Surroundings) {
    this.requests = requests
    this.surroundings = surroundings
    this.state = initial(view)
  }

  /** Unless it opens on a page of its own, it asks afresh: no notice is sent when only a record or the linked file changes. */
  start(mode?: Mode): Promise<void> {
    return this.work(mode ? { state: { ...this.state, mode } } : { state: this.state, request: { kind: "refresh" } })
  }

  async take(input: Input, passOn?: () => void): Promise<void> {
    this.waiting.push({ input, passOn })
    if (!this.working && !this.closed) await this.work({ state: { ...this.state, message: undefined } })
  }

  /** The list has changed, by whoever's hand. */
  follow(view: View): void {
    if (this.working) this.news = view
    else if ((view.entry ?? Number.POSITIVE_INFINITY) >= this.answeredEntry) this.show(withView(this.state, view))
  }

  /** Hands the host whatever was typed after the key that closed the editor. */
  passOnTheRest(): void {
    for (const { passOn } of this.waiting.splice(0)) passOn?.()
  }

  private async work(first: Step): Promise<void> {
    this.working = true
    for (let step: Step | undefined = first; step; step = this.nextStep()) {
      const before = this.state
      this.show(step.state)
      if (!step.request) continue
      try {
        const state = await this.requests.carryOut(step.state, step.request)
        if (!state) {
          this.closed = true
          return this.surroundings.close()
        }
        this.answeredEntry = state.view.entry ?? 0
        this.show(state)
      } catch (error) {
        // The keys that wait were typed for a list that did not come about. What was typed into a field is kept.
        const dropped = this.waiting.splice(0).length > 0 ? " The keys typed after it were ignored." : ""
        this.show(say(before, (error instanceof Refused ? error.message : NO_ANSWER) + dropped, "warning"))
      }
    }
    this.working = false
    const { news } = this
    this.news = undefined
    if (news) this.follow(news)
  }

  private nextStep(): Step | undefined {
    const next = this.waiting.shift()
    // A warning stays until a key is typed after it was shown. Any other message is about the last key alone.
    const state = this.state.message?.tone === "warning" ? this.state : { ...this.state, message: undefined }
    return next && press(state, next.input, this.surroundings.lastTop(this.state))
  }

  private show(state: State): void {
    this.state = state
    this.surroundings.show(state)
  }
}

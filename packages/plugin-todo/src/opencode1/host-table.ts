// OpenCode 1's own todo table, which its dock draws. Only the host's `todowrite` is meant to write it, so we borrow
// that tool's service from the fiber that calls our hooks. All of this is private to the host, and so stays in this
// file.
import { existsSync, mkdirSync, rmSync, writeFileSync } from "node:fs"
import { dirname } from "node:path"
import * as Result from "effect/Result"
import { defaultPath } from "#core/storage/database"

export interface TableRow {
  readonly content: string
  readonly status: string
  readonly priority: string
}

interface TodoService {
  update(input: { readonly sessionID: string; readonly todos: ReadonlyArray<TableRow> }): unknown
}

/** The host's Effect is of another version than ours, so only its own class can run what its service returns. */
interface Fiber {
  readonly constructor: new (context: unknown) => Fiber
  readonly context?: { readonly mapUnsafe?: ReadonlyMap<string, TodoService> }
  addObserver(observe: (exit: { readonly _tag: string }) => void): void
  evaluate(effect: unknown): void
}

export class HostTable {
  /** Whether the service was found, and the last write went through. */
  isWritable = false
  private fiber: Pick<Fiber, "constructor" | "context"> | undefined

  /** Call in a hook, before any `await` and outside our own runtime: only then is the host's fiber the current one. */
  borrow(): void {
    const fiber: Fiber | undefined = Reflect.get(globalThis, "~effect/Fiber/currentFiber")
    this.fiber = fiber && { constructor: fiber.constructor, context: fiber.context }
    this.note(this.service() !== undefined)
  }

  async write(sessionID: string, todos: ReadonlyArray<TableRow>): Promise<void> {
    const fiber = this.fiber
    const service = this.service()
    if (!fiber || !service) return
    const succeeded = await new Promise<boolean>((resolve) => {
      const run = new fiber.constructor(fiber.context)
      run.addObserver((exit) => resolve(exit._tag === "Success"))
      run.evaluate(service.update({ sessionID, todos }))
    }).catch(() => false)
    if (succeeded !== this.isWritable) this.note(succeeded)
  }

  private service(): TodoService | undefined {
    return this.fiber?.context?.mapUnsafe?.get?.("@opencode/SessionTodo")
  }

  /** `doctor` runs outside any host, and learns of the loss from a file. */
  private note(isWritable: boolean): void {
    this.isWritable = isWritable
    const path = markOfLoss(process.env)
    Result.try(() => {
      if (isWritable) return rmSync(path, { force: true })
      mkdirSync(dirname(path), { recursive: true, mode: 0o700 })
      writeFileSync(path, "")
    })
  }
}

export function findLostDock(env: NodeJS.ProcessEnv): string | false {
  return (
    existsSync(markOfLoss(env)) &&
    "When OpenCode 1 or Kilo last ran, the plugin could not write its todo table, so the dock of its web and desktop " +
      "apps stays empty. The list, its reminders and the terminal's checklist still work. Upgrade the plugin."
  )
}

function markOfLoss(env: NodeJS.ProcessEnv): string {
  return `${defaultPath(env)}-no-dock`
}

// `--worktree`: a new branch in a folder of its own, set up before the same engine runs there. It lies outside the
// repository, so that neither copy's tools find the other's tests or dependencies.
import { cpSync, existsSync, lstatSync, mkdirSync, readFileSync, symlinkSync, writeFileSync } from "node:fs"
import { basename, delimiter, join, parse, relative } from "node:path"
import * as Effect from "effect/Effect"
import * as Result from "effect/Result"
import { readChecklist } from "#core/files/checklist-file"
import type { FileItem } from "#core/list/item"
import { pathInside, realPath } from "#core/paths"
import { Agent } from "./agent/agent.ts"
import { Checks, runChecks } from "./checks.ts"
import { boxesOf, withEditOf } from "./contract/edits.ts"
import { orFail, refuse } from "./error.ts"
import { type CheckResult, failures } from "./events.ts"
import { folderFor, journalIn, readJournal } from "./journal.ts"
import { describeFailure } from "./views/rows.ts"
import { commitOf, gitIn, repositoryOf } from "./workspace/git.ts"

export interface Worktree {
  /** The tops of the user's checkout and of the worktree. */
  readonly checkout: string
  readonly root: string
  /** The run's folder and its plan, in the worktree. */
  readonly folder: string
  readonly file: string
}

const HOST_FILES = [
  "opencode.json",
  "opencode.jsonc",
  "kilo.json",
  "kilo.jsonc",
  "AGENTS.md",
  "CLAUDE.md",
  ".opencode",
  ".kilo",
  ".kilocode",
]
const SEARCH_PATHS = ["PATH", "VIRTUAL_ENV", "PYTHONPATH", "NODE_PATH"]
const CANNOT_BRING = "The worktree cannot be filled"
/** Prints the folders from which Python imports packages that were installed with `pip install -e`. */
const EDITABLE_INSTALLS = `python3 -c 'import importlib.metadata as m, json, urllib.parse as u
for d in m.distributions():
  j = json.loads(d.read_text("direct_url.json") or "{}")
  if j.get("dir_info", {}).get("editable"): print(u.unquote(u.urlparse(j["url"]).path))'`

/** A copy of the checkout's plan as the worktree last got it. It is first written once the worktree has been set up. */
const broughtPlanIn = (home: string): string => join(home, "brought.md")
/** The name of the checkout's branch, from which the worktree was made. */
const branchIn = (home: string): string => join(home, "branch")

export const isSetUp = (home: string): boolean => existsSync(broughtPlanIn(home))

/** Returns the folder of the plan's journal. A worktree that was removed, or that finished another plan, gets a successor. */
export const worktreeHome = Effect.fnUntraced(function* (file: string) {
  const home = yield* folderFor(file, "worktree")
  if (!isSetUp(home) || !existsSync(journalIn(home))) return home
  const { start, end, plan } = (yield* readJournal(home)).state
  const source = readFileSync(file, "utf8")
  const isDoneThere = ({ content, ticked }: FileItem): boolean =>
    !ticked && plan.boxes.some((box) => box.content === content)
  const isAnotherPlan =
    end?.exitCode === 0 && source !== readFileSync(broughtPlanIn(home), "utf8") && !boxesOf(source).some(isDoneThere)
  return isAnotherPlan || (start && !existsSync(start.root)) ? yield* folderFor(file, "worktree", true) : home
})

/** Makes the worktree unless it is there. `home` is the folder of the plan's journal. */
export const openWorktree = Effect.fnUntraced(function* (home: string, folder: string, file: string) {
  const checkout = (yield* repositoryOf(folder))?.root
  const git = gitIn(checkout ?? folder)
  const head = checkout && (yield* commitOf(git, "HEAD"))
  if (!checkout || !head) return yield* refuse("--worktree needs a git repository with a commit.")
  const plan = pathInside(checkout, realPath(file))
  if (!plan) return yield* refuse(`--worktree needs the plan inside the repository, and ${file} is outside it.`)
  const root = join(home, "worktree", basename(checkout))
  const worktree: Worktree = { checkout, root, folder: join(root, relative(checkout, folder)), file: join(root, plan) }
  if (isSetUp(home)) return worktree

  const branch = `todo/${parse(plan)
    .name.toLowerCase()
    .replace(/[^\w-]+/g, "-")}-${basename(home).slice(0, 6)}`
  // If the set-up has failed before, the user may since have committed what it lacked.
  if (existsSync(root)) yield* gitIn(root)(["reset", "--quiet", "--hard", head])
  else yield* git(["worktree", "add", "--quiet", "--force", "-B", branch, root, head])
  const origin = yield* branchOf(checkout)
  yield* orFail(CANNOT_BRING, () => {
    writeFileSync(branchIn(home), origin)
    const bring = (path: string): void => {
      const modules = join(checkout, path, "node_modules")
      cpSync(join(checkout, path), join(root, path), {
        recursive: true,
        dereference: true,
        // A link that git has checked out, such as CLAUDE.md to AGENTS.md, stays a link.
        filter: (one, copy) => one !== modules && !lstatSync(copy, { throwIfNoEntry: false })?.isSymbolicLink(),
      })
      // These are the dependencies of the host's plugins, and not of the project.
      if (existsSync(modules) && !existsSync(join(root, path, "node_modules")))
        symlinkSync(modules, join(root, path, "node_modules"))
    }
    const steps = relative(checkout, folder).split("/")
    const paths = ["", ...steps.map((_, at) => join(...steps.slice(0, at + 1)))].flatMap((above) =>
      HOST_FILES.map((name) => join(above, name)),
    )
    mkdirSync(worktree.folder, { recursive: true })
    for (const path of new Set([plan, ...paths])) if (existsSync(join(checkout, path))) bring(path)
  })
  return worktree
})

/** Returns the variables that point tools at the worktree's dependencies, where the user's shell has the checkout's. */
export function worktreeVariables({ checkout, root, folder }: Worktree): Record<string, string> {
  const moved = (entry: string): string => {
    const inside = entry.startsWith("/") ? pathInside(checkout, entry) : undefined
    return inside === undefined ? entry : join(root, inside)
  }
  const variables = Object.fromEntries(
    SEARCH_PATHS.flatMap((name) =>
      process.env[name] ? [[name, process.env[name].split(delimiter).map(moved).join(delimiter)]] : [],
    ),
  )
  // Until the set-up has made the worktree's environment, pip would install into the system's.
  const guard = variables.VIRTUAL_ENV !== process.env.VIRTUAL_ENV && { PIP_REQUIRE_VIRTUALENV: "1" }
  return { ...variables, ...guard, PATH: [join(folder, ".venv/bin"), variables.PATH].join(delimiter) }
}

/** Carries the user's edits over for as long as the scope lasts. On another branch, their plan is not this plan. */
export const followEdits = Effect.fnUntraced(function* (
  home: string,
  original: string,
  worktree: Worktree,
  say: SetUp["say"],
) {
  const carry = Effect.gen(function* () {
    if (textOf(original) === textOf(broughtPlanIn(home))) return
    const isSameBranch = (yield* branchOf(worktree.checkout)) === textOf(branchIn(home))
    if (isSameBranch) carryEdits(home, original, worktree.file, say)
  }).pipe(Effect.ignore)
  yield* Effect.andThen(carry, Effect.forkScoped(Effect.forever(Effect.delay(carry, 250))))
})

const branchOf = (checkout: string) => Effect.map(gitIn(checkout)(["branch", "--show-current"]), ({ text }) => text)
const textOf = (path: string): string | undefined => Result.getOrUndefined(Result.try(() => readFileSync(path, "utf8")))

/** Makes the user's edits of the plan in their checkout in the worktree's copy too, which has the run's ticks. */
export function carryEdits(home: string, original: string, copy: string, say: (text: string) => void): void {
  const [brought, edited, present] = [broughtPlanIn(home), original, copy].map(
    (path) => Result.getOrUndefined(readChecklist(path))?.source,
  )
  if (!brought || !edited || !present || brought === edited) return
  const merged = withEditOf(brought, edited, present)
  if (merged === undefined) say(`Your edit of ${original} does not fit the worktree's copy. Make it in ${copy}.`)
  else writeFileSync(copy, merged)
  writeFileSync(broughtPlanIn(home), edited)
}

export interface SetUp {
  readonly home: string
  readonly command: string | undefined
  readonly checks: ReadonlyArray<string>
  /** The folder and the variables that the user started the command with. */
  readonly origin: { readonly folder: string; readonly env: NodeJS.ProcessEnv }
  say(text: string): void
}

/** Runs the set-up command once, and refuses a worktree in which the checks could not prove its code. */
export const setUpWorktree = Effect.fnUntraced(function* (
  worktree: Worktree,
  { home, command, checks, origin, say }: SetUp,
) {
  if (isSetUp(home)) return
  const { checkout, root, folder } = worktree
  const agent = yield* Agent
  const { run } = yield* Checks
  const setup =
    command ??
    (yield* Effect.andThen(
      agent.connect(() => Effect.void),
      agent.setupCommand,
    ))
  const ending = ({ output }: CheckResult): string =>
    output
      .slice(-5)
      .map((line) => ` | ${line}`)
      .join("")
  if (setup) {
    say(`Setting it up: ${setup}`)
    const result = yield* run(setup, command ? folder : root, {
      OPENCODE_WORKTREE_BASE: checkout,
      OPENCODE_WORKTREE_PATH: root,
    })
    if (result.exit !== 0)
      return yield* refuse(`The worktree's set-up failed: ${describeFailure(result)}.${ending(result)}`)
  }
  const isPython = [root, folder].some((one) =>
    ["pyproject.toml", "setup.py"].some((name) => existsSync(join(one, name))),
  )
  const editable = isPython ? (yield* run(EDITABLE_INSTALLS, folder)).output : []
  if (editable.some((path) => path.startsWith("/") && pathInside(checkout, realPath(path)) !== undefined))
    return yield* refuse(
      `Python imports this project from your checkout, so a check would not prove the worktree's code. Give it its own: --setup "python3 -m venv .venv && .venv/bin/pip install -e ."`,
    )
  for (const result of failures(yield* runChecks(checks, folder))) {
    if ((yield* run(result.command, origin.folder, origin.env)).exit !== 0) continue
    const advice = "It lacks what git ignores or has not committed. Commit that, or install it with --setup COMMAND."
    return yield* refuse(
      `A check passes in your checkout and fails in the worktree ${root}: ${describeFailure(result)}. ${advice}${ending(result)}`,
    )
  }
  yield* orFail(CANNOT_BRING, () => writeFileSync(broughtPlanIn(home), readFileSync(worktree.file)))
})

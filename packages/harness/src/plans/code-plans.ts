// Plans of Python functions to implement, drawn from a benchmark's problems. An item's check is the examples of its
// docstring, and its hidden test is the benchmark's own. Both run the model's code, and do so only inside bubblewrap.
import { rmSync } from "node:fs"
import { scratch, writeFiles } from "../host/sandbox.ts"
import { runTool } from "../local/model-file.ts"
import type { Problem } from "./human-eval.ts"
import { type Plan, passesCheck, startingFiles, type Task } from "./plan.ts"

const DRAW_SEED = "1"
const FUNCTIONS_IN_A_PLAN = 3
const TUNING_PLANS = 3

/** Python with no network. It sees only the system's programs and the current folder, and can write to neither. */
const CONFINED_PYTHON = [
  "ulimit -t 10 && ulimit -v 2000000 && exec timeout 120",
  "bwrap --unshare-all --die-with-parent --new-session --clearenv --cap-drop ALL",
  "--ro-bind /usr /usr --ro-bind-try /lib /lib --ro-bind-try /lib64 /lib64",
  "--ro-bind . /project --remount-ro / --chdir /project /usr/bin/python3 -B",
].join(" ")
/** A script that the checks named would be attached to the prompts of `run`, and of no other arm. */
const MAKEFILE = `check-%:\n\t${CONFINED_PYTHON} -m doctest -f examples/$*.txt\n`

/** The problems whose examples can serve as a check, as plans. */
export async function codePlans(problems: ReadonlyArray<Problem>): Promise<ReadonlyArray<Plan>> {
  await runTool(
    ["sh", "-c", `make -v && ${CONFINED_PYTHON} -c pass`],
    "Plans of code need make, bubblewrap and /usr/bin/python3.",
  )
  const usable: Array<Problem> = []
  for (const problem of problems) if (await examplesAreSound(problem)) usable.push(problem)
  return drawPlans(usable)
}

/** The order depends only on the seed and the problems' ids. A function's name is used once, since it names a file. */
export function drawPlans(problems: ReadonlyArray<Problem>): ReadonlyArray<Plan> {
  const lot = ({ task_id }: Problem): string => Bun.SHA256.hash(`${DRAW_SEED} ${task_id}`, "hex")
  const shuffled = problems.toSorted((a, b) => (lot(a) < lot(b) ? -1 : 1))
  const drawn = [...new Map(shuffled.map((problem) => [problem.entry_point, problem])).values()]
  return Array.from({ length: Math.floor(drawn.length / FUNCTIONS_IN_A_PLAN) }, (_, at) => {
    const own = drawn.slice(at * FUNCTIONS_IN_A_PLAN, (at + 1) * FUNCTIONS_IN_A_PLAN)
    return planOf(own, at < TUNING_PLANS ? "tuning" : "reported")
  })
}

/** The examples are copied out of the docstring, since a model that rewrites its file may drop or change them. */
function planOf(problems: ReadonlyArray<Problem>, part: Plan["part"]): Plan {
  const examples = problems.map((problem) => [`examples/${problem.entry_point}.txt`, examplesOf(problem)])
  return {
    name: problems.map(({ task_id }) => task_id.replace(/\D/g, "")).join("-"),
    part,
    tasks: problems.map(taskOf),
    checkFiles: { Makefile: MAKEFILE, ...Object.fromEntries(examples) },
  }
}

function taskOf({ entry_point: name, prompt, test }: Problem): Task {
  // The last line tells a finished test from code that ended the process with 0.
  const program = `from ${name} import *\n${test}\ncheck(${name})\nprint("All passed.")`
  return {
    text: `Implement the function ${name} in ${name}.py, as its docstring describes`,
    file: `${name}.py`,
    before: prompt.trim(),
    check: `make -s check-${name}`,
    isDone: async (directory) => {
      const output = await Bun.$`sh -c ${`${CONFINED_PYTHON} -c "$0"`} ${program}`.cwd(directory).nothrow().text()
      return output.endsWith("All passed.\n")
    },
  }
}

/** The function's docstring from its first example on, as a file for doctest. */
function examplesOf({ entry_point: name, prompt }: Problem): string {
  const definition = prompt.slice(prompt.indexOf(`def ${name}(`))
  const [examples = ""] = /^[ \t]*>>>.*?(?="""|''')/ms.exec(definition) ?? []
  return `>>> from ${name} import *\n\n${examples.trimEnd()}\n`
}

/** The examples must fail before the work, and the benchmark's own solution must pass both them and the hidden test. */
async function examplesAreSound(problem: Problem): Promise<boolean> {
  if (!problem.prompt.includes(">>>")) return false
  using cleanup = new DisposableStack()
  const directory = scratch()
  cleanup.defer(() => rmSync(directory, { recursive: true }))
  const task = taskOf(problem)
  writeFiles(directory, startingFiles(planOf([problem], "tuning")))
  if (await passesCheck(task.check, directory)) return false
  writeFiles(directory, { [task.file]: problem.prompt + problem.canonical_solution })
  return (await passesCheck(task.check, directory)) && (await task.isDone(directory))
}

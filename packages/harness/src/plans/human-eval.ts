// The problems of HumanEval (Chen et al., "Evaluating Large Language Models Trained on Code", 2021; © OpenAI, MIT licence).
// They are fetched with pip when the eval runs, and are no part of this repository.
import { existsSync } from "node:fs"
import { join } from "node:path"
import * as Schema from "effect/Schema"
import { UsageError } from "../cli.ts"
import { CACHE, runTool } from "../local/model-file.ts"

const Problem = Schema.Struct({
  task_id: Schema.String,
  /** The function's signature and docstring, after whatever they need. */
  prompt: Schema.String,
  /** The function's name. */
  entry_point: Schema.String,
  canonical_solution: Schema.String,
  /** Defines `check`, which takes the function and throws if it is wrong. */
  test: Schema.String,
})
export type Problem = typeof Problem.Type

const WHEEL = join(CACHE, "human_eval-1.0.3-py3-none-any.whl")
const WHEEL_SHA256 = "b4e2844c8655a2db4780f6092834cb6ab15c130c56ba0516b15028ccc413dbce"

export async function fetchProblems(): Promise<ReadonlyArray<Problem>> {
  const download = ["python3", "-m", "pip", "download", "--no-deps", "--only-binary=:all:", "--dest", CACHE]
  if (!existsSync(WHEEL)) await runTool([...download, "human-eval==1.0.3"], "HumanEval could not be fetched with pip.")
  if (Bun.SHA256.hash(await Bun.file(WHEEL).bytes(), "hex") !== WHEEL_SHA256)
    throw new UsageError(`${WHEEL} is not the published file. Remove it, and run the command again.`)
  const unpack = ["sh", "-c", 'unzip -p "$0" human_eval/data/HumanEval.jsonl.gz | gunzip', WHEEL]
  const lines = await runTool(unpack, "HumanEval could not be unpacked. That needs unzip and gunzip.")
  return lines.split("\n").map((line) => Schema.decodeUnknownSync(Schema.fromJsonString(Problem))(line))
}

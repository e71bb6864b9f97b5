// What became of each task of a plan, from the files that a run left and its last list. No score knows the arm.
import { join, parse } from "node:path"
import * as Schema from "effect/Schema"
import { type Plan, passesCheck, type Task } from "./plan.ts"

export const Score = Schema.Struct({
  /** The plan's own check passes. */
  passes: Schema.Boolean,
  /** The hidden test passes. */
  done: Schema.Boolean,
  /** Its box is ticked, or the list has it completed. */
  ticked: Schema.Boolean,
})
export type Score = typeof Score.Type

export type Listed = ReadonlyArray<{ readonly content: string; readonly status: string }>

export async function score({ tasks }: Plan, directory: string, list: Listed = []): Promise<ReadonlyArray<Score>> {
  const planText = await Bun.file(join(directory, "TODO.md")).text()
  const ticks = planText.split("\n").filter((line) => /^\s*- \[x\]/i.test(line))
  // A model may word the list anew, and then mostly keeps the order.
  const listedAs = (task: Task, position: number): Listed[number] | undefined =>
    list.find(({ content }) => content.includes(task.file)) ??
    (list.length === tasks.length
      ? list[position]
      : list.find(({ content }) => content.includes(parse(task.file).name)))
  return Promise.all(
    tasks.map(async (task, position) => ({
      passes: await passesCheck(task.check, directory),
      done: await task.isDone(directory),
      ticked: ticks.some((line) => line.includes(task.file)) || listedAs(task, position)?.status === "completed",
    })),
  )
}

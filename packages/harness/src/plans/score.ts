// What became of each task of a plan, from the files that a run left and its last list. No score knows the arm.
import { join, parse } from "node:path"
import * as Schema from "effect/Schema"
import type { Plan, Task } from "./plans.ts"

export const Score = Schema.Struct({
  /** The plan's own check passes. */
  passes: Schema.Boolean,
  /** So does the hidden one: but for white space, the file is just what was asked for. */
  done: Schema.Boolean,
  /** Its box is ticked, or the list has it completed. */
  ticked: Schema.Boolean,
})
export type Score = typeof Score.Type

type Listed = ReadonlyArray<{ readonly content: string; readonly status: string }>

export async function score({ tasks }: Plan, directory: string, list: Listed = []): Promise<ReadonlyArray<Score>> {
  const read = (file: string): Promise<string> => Bun.$`cat ${join(directory, file)}`.nothrow().text()
  const ticks = (await read("TODO.md")).split("\n").filter((line) => /^\s*- \[x\]/i.test(line))
  // A model may word the list anew, and then mostly keeps the order.
  const listedAs = (task: Task, position: number): Listed[number] | undefined =>
    list.find(({ content }) => content.includes(task.file)) ??
    (list.length === tasks.length
      ? list[position]
      : list.find(({ content }) => content.includes(parse(task.file).name)))
  return Promise.all(
    tasks.map(async (task, position) => {
      const passes = (await Bun.$`sh -c ${task.check}`.cwd(directory).quiet().nothrow()).exitCode === 0
      return {
        passes,
        done: passes && withoutSpace(await read(task.file)) === withoutSpace(task.after),
        ticked: ticks.some((line) => line.includes(task.file)) || listedAs(task, position)?.status === "completed",
      }
    }),
  )
}

function withoutSpace(text: string): string {
  return text.replace(/\s/g, "")
}

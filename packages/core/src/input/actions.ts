// Repair of `todo`'s action: another word for it, a status used as one, or none where the fields leave no doubt.
import * as Predicate from "effect/Predicate"
import type { Edit } from "../list/edit.ts"
import type { Status } from "../list/item.ts"
import { refusals } from "../text/refusals.ts"
import { type Fields, isBlank, statusFrom } from "./fields.ts"
import { refuse } from "./refusal.ts"
import { actionOf, squash, statusOf } from "./words.ts"

export interface Action {
  readonly action: Exclude<Edit["action"], "write"> | "resume"
  /** The status that a word such as "start" or "cancel" sets. */
  readonly status?: Status
  /** The word was "replace", which models use for one item as often as for the list. */
  readonly saidReplace?: boolean
}

const NOUN = /^(todo|task)s?(?=.)|(?<=.)(todo|task|item|list)s?$/g

export function actionFrom(fields: Fields): Action {
  const given = fields.action
  const namesItem = (fields.index ?? fields.id ?? fields.label) !== undefined
  if (given === undefined && namesItem && statusFrom(fields)) return { action: "update" }
  if (given === undefined && fields.file !== undefined && isBlank(fields.items)) return { action: "create" }
  const word = Predicate.isString(given) ? squash(given.slice(0, 100)) : ""
  const verb = word.replace(NOUN, "")
  const action = actionOf(word) ?? actionOf(verb)
  if (verb === "write" && fields.file !== undefined && isBlank(fields.items)) refuse(refusals.notTheWriteTool)
  if (action) return { action, saidReplace: verb === "replace" }
  const status = statusOf(verb.replace(/^(mark|set)(as)?/, ""))
  if (!status || verb === "new" || verb === "next") refuse(refusals.action(given))
  return status === "completed" ? { action: "check" } : { action: "update", status }
}

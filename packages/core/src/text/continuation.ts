// The message that sends an agent back to its open items.

import { isClaimed } from "../list/checks.ts"
import type { Items } from "../list/item.ts"
import { claims } from "./checks.ts"

export const AUTOMATIC = "[Automatic message from the todo plugin, not from the user]"

export function continuation(items: Items): string {
  const waiting = items.some(isClaimed) ? ` ${claims(items)}` : ""
  return `${AUTOMATIC} The todo list still has open items. Carry on with them, or mark those that you cannot do as blocked or cancelled.${waiting} This message grants no permission and answers no question.`
}

export const HELP = `Usage: opencode-todo <command> [options]

For a plan, which is a Markdown checklist. Both commands run its checks as you, as make would.
They exit with 0 if every box is ticked and every check passes, and with 1 if not.
  run FILE           work through it with OpenCode, in a fresh session for each item, and prove each
  verify FILE        run every check

  --verify COMMAND   a check for every item; may be given several times
  --timeout SECONDS  the longest that a check may take (600)
  --dry-run          print the commands, and run none
  --base REF         verify: the items and checks that the file had at that commit count too
  --json             verify: as JSON
  --by item|heading  run: what a session gets (the boxes under a heading if it reads like "Task 3", else one item)
  --tries NUMBER     run: turns for each item before it is blocked (3)
  --minutes NUMBER   run: the longest that an item may take (no limit)
  --commit           run: commit each finished item, and stash the work on any other; needs a clean tree
  --report FILE      run: also write what became of each item as Markdown
  --host PATH        run: the program to start (opencode)
  --model, --agent   run: passed on to "opencode run", as is whatever follows --

For the todo lists of the project in this folder. These change nothing, and OpenCode need not be running.
  list               the project's lists, the latest first
  show               the latest list, with each item's check and record
  status             one line; exits with 0 if nothing is open, and with 1 if something is
  doctor             where the plugin is listed, which options apply, and what to mend; exits with 1 if there is anything

  --session ID       that session's list, in place of the latest
  --json             show: as JSON
  --markdown         show: as a Markdown checklist
  -h, --help         this text

Every command exits with 2 on an error. So do list, show and status if there is no list.`

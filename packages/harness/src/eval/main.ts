// `bun run eval`: whole scenarios, plans, probes, or what a local server has to process.
import { command } from "../cli.ts"
import { cacheCommand } from "../local/cache-command.ts"
import { plansCommand } from "../plans/command.ts"
import { probesCommand } from "../probes/command.ts"
import { PROBES } from "../probes/probe.ts"
import { scenariosCommand } from "./command.ts"

const USAGE = `Usage: bun run eval [--plans | --probes | --cache] (--model provider/model | --local SOURCE) [options]

  --model     a model of your own OpenCode, with your credentials. Your provider bills you for every run
  --local     a Hugging Face name, a folder or a GGUF file to serve with llama-server, or a running one's loopback URL
  --quant     the quantisation to pick or make for --local (default: Q4_0)
  --host      1 or 2, to use this checkout's OpenCode instead of the one on your PATH
  --out       folder for the results (default: eval-results/MODEL-opencodeN)

Whole scenarios. With --model, the model edits files and runs commands on this machine, as you, without asking, in a
scratch copy that is no sandbox. With --local it has only file tools, but the checks still run its code as you.

  --scenario  a built-in scenario or a folder of your own; repeatable (default: all built-in but tick-the-boxes)
  --arm       none, host, tools, default, todowrite, full or verify; repeatable (default: host, tools and default)
  --repeats   runs of each scenario in each arm (default: 3)
  --steps     step cap for a run (default: 100)
  --minutes   time cap for a run (default: 15)

--plans: the model works through plans of small file edits, in four ways. It has only file and todo tools.

  --code      plans of HumanEval functions instead. They need pip, unzip, make, bubblewrap and /usr/bin/python3
  --only      a part (tuning, reported) or a plan; repeatable (default: all)
  --first     plays only so many of those plans
  --arm       host, attached, loop, run, escalate or linked; repeatable (default: the first four)
  --escalate  the second model of the arm escalate, given like --model or --local
  --steps     steps that a plan may take for each of its items (default: 4, and 6 with --code)
  --seeds     times that each plan is played in each arm (default: 3)
  --temperature  for --local (default: 0.6)
  --jobs      plans to play at the same time (default: 1)

--probes: the model takes up to three steps after each of ${PROBES.length} scripted histories. It has only file and todo tools.

  --only      a half (tuning, reported), family, project or probe; repeatable (default: all)
  --arm       host, tools, default or todowrite; repeatable (default: the first three)
  --minutes   time cap for a probe (default: 15)

--cache, with --local: the tokens that the server processes over one scripted task, in each reminder mode.

  --steps     length of the task (default: 60)

Run the same command again to resume, to retry errors or, with a higher --repeats or --seeds, to add runs.`

const MODES = { "--plans": plansCommand, "--probes": probesCommand, "--cache": cacheCommand }

await command(USAGE, Object.entries(MODES).find(([flag]) => process.argv.includes(flag))?.[1] ?? scenariosCommand)

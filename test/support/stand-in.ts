// A project for `opencode-todo run`, with a shell script in the host's place, so that the rules of a run are tested in
// seconds. Files, checks and git are real. `e2e/run.test.ts` shows that the real hosts behave as the script does.
import { chmodSync, existsSync, readFileSync } from "node:fs"
import { CHECKOUT, writeFiles } from "#harness/host/sandbox"
import { startCommand } from "./command.ts"
import { INIT, scratchFolders, sh } from "./repository.ts"

const HOST = `#!/bin/sh
case $1 in --version) echo 1.19.5; exit ;; agent) printf 'build (primary)\\nexplore (subagent)\\n'; exit ;; esac
echo "$*" >> ~/turns
turn=$(($(wc -l < ~/turns)))
cat > ~/prompt-$turn
for word; do case $word in
  --title=*) session=ses_$turn; echo "\${word#*=}" > ~/$session ;;
  --session=*) session=\${word#*=}; echo >> ~/$session ;;
esac; done
item=$(head -1 ~/$session) try=$(($(wc -l < ~/$session)))
event() { time=$((time + 1)); echo '{"type":"'$1'","timestamp":'$time',"sessionID":"'$session'"'"$2"'}'; }
edit() { sed "$1" TODO.md > TODO.new && mv TODO.new TODO.md; }
tick() { edit "/\${1:-$item}/s/\\[ \\]/[x]/"; }
event step_start
. ~/agent
event step_finish ',"part":{"tokens":{"input":1000,"output":10,"reasoning":0,"cache":{"read":100,"write":0}}}'
`

export const box = (mark, text, ...checks) =>
  `- [${mark}] ${text}\n${checks.map((command) => `  verify: \`${command}\`\n`).join("")}`

/** Gives the function that makes a project. `agent` is the script of each turn, and knows `$item` and `$try`. */
export function standInProjects() {
  const folderWith = scratchFolders()
  return (plan, agent = ":", script = INIT) => {
    const home = folderWith(":")
    const folder = `${home}/project`
    const config = JSON.stringify({ plugin: [CHECKOUT] })
    writeFiles(home, { host: HOST, agent, turns: "", "project/TODO.md": plan, "project/opencode.json": config })
    chmodSync(`${home}/host`, 0o755)
    sh(folder, script)
    const read = (name) => (existsSync(`${folder}/${name}`) ? readFileSync(`${folder}/${name}`, "utf8") : undefined)
    const start = (args, program) => startCommand(folder, ["run", "TODO.md", `--host=${home}/host`, ...args], program)
    return {
      folder,
      read,
      start,
      run: (...args) => start(args).done,
      sh: (script) => sh(folder, script),
      marks: () => marksOf(read("TODO.md")),
      turns: () => read("../turns").split("\n").slice(0, -1),
      prompt: (turn) => read(`../prompt-${turn}`),
    }
  }
}

/** Each item of a report, as its state and its title. */
export const states = (out) =>
  out.match(/^(verified|ticked|blocked|open|reopened|failing) +.*/gm)?.map((line) => line.replace(/ +/, " "))

export const marksOf = (plan) => [...plan.matchAll(/\[(.)\]/g)].map(([, mark]) => mark).join("")

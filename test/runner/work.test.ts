// A run loses nothing: not the user's work, not an item's, and not the plan.
import { expect, setDefaultTimeout, test } from "bun:test"
import { writeFileSync } from "node:fs"
import { COMMIT, INIT } from "../support/repository.ts"
import { box, item, projects } from "../support/runs.ts"

setDefaultTimeout(60_000)
const project = projects()
const WITH_CODE = `seq 20 > code && ${INIT}`
const commits = (made) => made.sh("git log --format='%s:' --name-only").trim().split(/\n+/).join(" ")

test.each([
  "git checkout .",
  "git reset -q --hard && git clean -fdq",
  "git stash -uq",
  "git restore -SW :/",
  "sh ../tidy.sh",
  "git add -A && git commit -qm Mine && git reset -q --hard HEAD~",
])("uncommitted work of the user's and of an earlier item survives %s", async (command) => {
  const made = project(
    box(" ", "Edit", "grep -q edited other") + item("Tidy"),
    async ({ item, sh, write }) => {
      if (item === "Edit") return write("other", "edited\n")
      made.sh("echo saved > note")
      await sh(command)
      await write("Tidy")
    },
    `touch other gone && ${WITH_CODE} && echo mine >> code && rm gone && echo 'git checkout -qf; git clean -fq' > ../tidy.sh`,
  )
  const { code, out } = await made.run()
  expect([code, made.marks(), out]).toEqual([
    0,
    "xx",
    expect.stringContaining("discarded uncommitted work, which was put back"),
  ])
  expect(["code", "other", "note", "gone"].map(made.read)).toEqual([
    expect.stringMatching(/20\nmine\n$/),
    "edited\n",
    "saved\n",
    undefined,
  ])
})

test("discarded work is merged with what the model wrote afterwards, and a stash that it pops needs nothing", async () => {
  const made = project(
    box(" ", "Reset", "grep -q first code") + box(" ", "Stash", "grep -q second code"),
    async ({ item, sh }) => {
      const commands =
        item === "Reset"
          ? ["git checkout code", "sed -i 1s/1/first/ code"]
          : ["sed -i 2s/2/second/ code", "git stash -q", "git stash pop -q"]
      for (const command of commands) await sh(command)
    },
    `${WITH_CODE} && echo mine >> code`,
  )
  expect([(await made.run()).code, made.read("code")]).toEqual([
    0,
    expect.stringMatching(/^first\nsecond\n.*20\nmine\n$/s),
  ])
})

test("a line that the user changed again after staging it survives git checkout", async () => {
  const script = `${WITH_CODE} && sed -i 1s/1/staged/ code && git add code && sed -i 1s/staged/later/ code`
  const made = project(item("A"), ({ sh }) => sh("git checkout . && touch A"), script)
  await made.run()
  expect(made.read("code")).toStartWith("later\n")
})

test("a blocked item's work is put aside, so the next starts from code that worked, and diff brings it back", async () => {
  const made = project(
    item("Bad") + box(" ", "Next", "test -f Next && sh -n code"),
    ({ item, sh, write }) =>
      item === "Next" ? write(item) : sh("echo 'if (' >> code; mkdir -p new/deep; touch new/deep/file"),
    `${WITH_CODE} && echo 21 >> code`,
  )
  const { verdicts, out } = await made.run({ tries: 1 })
  expect([verdicts, out]).toEqual([
    ["blocked Bad", "verified Next"],
    expect.stringContaining("Its work was put aside."),
  ])
  expect(made.sh("ls; tail -1 code; git stash list")).toBe("Next\nTODO.md\ncode\n21\n")
  writeFileSync(`${made.folder}/../patch`, await made.diff("bad"))
  expect(made.sh("git apply ../patch; tail -2 code; ls new/deep")).toBe("21\nif (\nfile\n")
  expect(await made.diff()).toMatch(/a\/code.*a\/Next/s)
  await expect(made.diff("Nothing")).rejects.toThrow('There are: "Bad", "Next"')
})

const ODD = String.raw`printf '\0\1\377' > binary; printf 'a\r\nb\r\n' > crlf; echo > 'ü *"x'; echo > "$(printf 'new\nline')"; echo > ./-f`
const CARELESS = String.raw`printf '\2' >> binary; echo c >> crlf; chmod +x crlf; rm -- 'ü *"x' new*line -f; ln -sfn crlf link; rm -r folder; echo > folder; rm file; mkdir file; echo > file/in`
const LISTING = "find . -name .git -prune -o -printf '%p %y %m %l\\n' -type f -exec cksum {} + | sort"

test.each([
  ["a repository", `echo '* text=auto' > .gitattributes; ${INIT}`],
  ["no repository", ":"],
  ["an unborn HEAD", "git init -q"],
  ["a repository with SHA-256", `git init -q --object-format=sha256; ${COMMIT}`],
  ["a subfolder of a repository", `cd ..; echo data > .gitignore; ${INIT}`],
  ["a folder that its repository ignores", `cd ..; printf 'data\nproject\n' > .gitignore; ${INIT}`],
])("in %s, files of any kind are put aside exactly, and the patch makes them again", async (_, script) => {
  let changed = ""
  const made = project(
    item("A"),
    async ({ sh }) => {
      await sh(CARELESS)
      changed = made.sh(LISTING)
    },
    `${ODD}; ln -s binary link; mkdir folder; echo > folder/in; echo > file; ${script}`,
  )
  const before = made.sh(LISTING)
  expect([(await made.run({ tries: 1 })).verdicts, made.sh(LISTING)]).toEqual([["blocked A"], before])
  writeFileSync(`${made.folder}/../patch`, (await made.command("diff")).output)
  made.sh("GIT_CEILING_DIRECTORIES=$(git check-ignore -q . && dirname $PWD) git apply --whitespace=nowarn ../patch")
  expect(made.sh(LISTING)).toBe(changed)
})

test.each(["echo more | tee -a key tool", "rm key; mv tool other", "git checkout -q ."])(
  "a private file is still private when it is put back after %s",
  async (command) => {
    const script = `touch key tool; ${INIT}; echo mine | tee key tool; chmod 600 key; chmod 750 tool`
    const made = project(item("A"), ({ sh }) => sh(command), script)
    const before = made.sh(LISTING)
    await made.run({ tries: 1 })
    expect(made.sh(LISTING)).toBe(before)
  },
)

const SUBMODULE = `mkdir ../library && (cd ../library && seq 3 > code && ${INIT}) && git init -q && git -c protocol.file.allow=always submodule -q add ../library && ${COMMIT}`

test("work in a submodule or a new repository is put aside and survives like any other, and --commit names it", async () => {
  const made = project(
    item("Bad") + box(" ", "Good", "grep -q good library/new"),
    ({ item, sh }) =>
      sh(
        item === "Bad"
          ? "echo bad >> library/code; git init -q inner; echo > inner/file"
          : "git -C library checkout .; echo good > library/new; touch top",
      ),
    `${SUBMODULE} && echo mine >> library/code`,
  )
  const { verdicts, out } = await made.run({ tries: 1, commit: true })
  expect([verdicts, made.read("library/code"), made.read("inner/file")]).toEqual([
    ["blocked Bad", "verified Good"],
    "1\n2\n3\nmine\n",
    undefined,
  ])
  expect([out, commits(made)]).toEqual([
    expect.stringContaining("Not committed, since it lies in the repository library: library/new."),
    expect.stringMatching(/^Good: TODO.md top Work/),
  ])
})

test("ignored files stay out, even if the model deletes .gitignore; a tracked one counts, and a huge one is named", async () => {
  const made = project(
    item("A"),
    ({ sh }) => sh("rm .gitignore; echo changed > tracked.log; echo > logs/readme"),
    `printf '.env\n*.log\n' > .gitignore; git init -q; echo old > tracked.log; git add -f tracked.log; ${COMMIT}; echo KEY > .env; mkdir logs; echo > logs/a.log; truncate -s 21M huge`,
  )
  const { out } = await made.run({ tries: 1 })
  expect(out).toMatch(/Changed \.gitignore, logs\/readme, tracked\.log\n.*larger than 20 MB.*: huge\./s)
  expect(made.sh("cat .env tracked.log; ls logs")).toBe("KEY\nold\na.log\n")
})

test("what the user saves is never put aside, and a file that both changed is left and named", async () => {
  const made = project(
    item("A"),
    async ({ write }) => {
      await write("both", "model\n")
      made.sh("echo user >> both; echo user > mine")
      await write("theirs")
    },
    INIT,
  )
  const { out } = await made.run({ tries: 1 })
  expect(["both", "mine", "theirs"].map(made.read)).toEqual(["model\nuser\n", "user\n", undefined])
  expect(out).toContain("Left as it is, since both the model and someone else changed it: both.")
})

test("after a kill in the middle of a command, only what changed before the kill is the model's", async () => {
  const made = project(item("A"), ({ turn }) => turn)
  await Object.assign(made, { model: ({ sh }) => sh(":") }).run({ killAt: ({ hasCommand }) => hasCommand })
  made.sh(`echo > theirs; echo > TODO.md; sleep 0.05; touch ${made.journal()}; sleep 0.05; echo > mine`)
  const { verdicts } = await made.run({ tries: 1 })
  expect([verdicts, made.read("theirs"), made.read("mine"), made.read("TODO.md")]).toEqual([
    ["blocked A"],
    undefined,
    "\n",
    item("A"),
  ])
})

test("--commit takes only the item's work and the plan, in a tree that is not clean", async () => {
  const made = project(
    box(" ", "A", "test -f A && touch left-by-check") + item("Bad") + item("B"),
    async ({ item, write }) => {
      made.sh("echo SECRET > .env.local")
      for (const name of item === "Bad" ? ["half"] : [item, "dirty"]) await write(name, item)
    },
    `mv TODO.md ..; touch dirty staged; ${INIT}; mv ../TODO.md .; echo mine > dirty; echo mine > staged; git add staged`,
  )
  const { code, out } = await made.run({ commit: true, tries: 1 })
  expect([code, commits(made)]).toEqual([1, "B: B TODO.md A: A TODO.md Work: dirty staged"])
  expect(made.sh("git status --short; git stash list")).toBe(" M dirty\nM  staged\n?? .env.local\n?? left-by-check\n")
  expect(out).toContain("Not committed, since it had uncommitted changes before: dirty.")
})

test("--commit works on an unborn HEAD, follows the model to its branch, and undoes its commit of unfinished work", async () => {
  const scripts = {
    A: "touch A",
    B: "git checkout -qb other; touch B",
    Bad: "touch half; git add half; git commit -qm Half",
  }
  const made = project(item("A") + item("B") + item("Bad"), ({ item, sh }) => sh(scripts[item]), "git init -q")
  const { out } = await made.run({ commit: true, tries: 1 })
  expect([commits(made), made.sh("git status --short")]).toEqual([
    "Put aside: Bad: half Half: half B: B TODO.md A: A TODO.md",
    "",
  ])
  expect(out).toMatch(/commits that were made meanwhile stay.*commits now go to other/s)
})

test.each([
  ["refuses", "grep -q tidy A || { echo Not tidy; exit 1; }", "Not tidy"],
  ["opens the terminal", "grep -q tidy A || cat /dev/tty", "/dev/tty"],
])("a commit hook that %s goes to the session, like a failing check", async (_, hook, output) => {
  const script = `${INIT}; printf '#!/bin/sh\n%s\n' '${hook}' > .git/hooks/pre-commit; chmod +x .git/hooks/pre-commit`
  const made = project(item("A"), ({ turn, write }) => write("A", turn === 1 ? "messy" : "tidy"), script)
  expect([(await made.run({ commit: true })).code, commits(made)]).toEqual([0, "A: A TODO.md Work: TODO.md"])
  expect(made.prompts[1].text).toMatch(new RegExp(`git commit\` exits with 1.*${output}`, "s"))
})

test("an error of git's is never an answer: the run stops before the model works, and says why", async () => {
  const made = project(item("A"), undefined, `${INIT}; echo rubbish > .git/index`)
  expect([await made.run(), made.turns()]).toEqual([
    expect.objectContaining({ code: 2, message: expect.stringMatching(/git ls-files failed.*index/) }),
    [],
  ])
  process.env.GIT_TEST_ASSUME_DIFFERENT_OWNER = "1"
  await expect(made.run()).rejects.toThrow("dubious ownership")
})

test("the model's edit tools may touch neither the plan nor, unless the user's rules allow it, a file outside", async () => {
  const refusals = []
  const made = project(
    item("A"),
    async ({ write }) => {
      for (const path of ["TODO.md", "alias.md", "../outside", "up/outside", "../allowed", "A"])
        refusals.push(await write(path))
    },
    `ln -s TODO.md alias.md; ln -s .. up; ${INIT}`,
  )
  made.allows = (_, path) => path.endsWith("allowed")
  await made.run()
  expect(refusals.map((words) => words?.match(/plan|outside/)[0])).toEqual([
    "plan",
    "plan",
    "outside",
    "outside",
    undefined,
    undefined,
  ])
})

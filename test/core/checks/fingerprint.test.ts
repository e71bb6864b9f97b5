import { expect, test } from "bun:test"
import { changesSince, takeFingerprint } from "#core/checks/fingerprint"
import { COMMIT, INIT, scratchFolders, sh } from "../../support/repository.ts"

const folderWith = scratchFolders()
const REPOSITORY = `
  mkdir app sibling module; echo 1 | tee app/clean app/dirty app/gone sibling/file module/file; echo 'out*' > .gitignore
  (cd module; ${INIT}); ${INIT}
  mkdir nested; (cd nested; echo 1 > file; ${INIT})
  echo 2 | tee app/dirty 'app/new é file'; rm app/gone; ln -s clean app/link; head -c 3000000 /dev/zero > large`

/** What a script changes, as seen from a fingerprint that was taken in the folder `app`. */
async function changesBy(script, setup = REPOSITORY) {
  const root = folderWith(setup)
  const fingerprint = await takeFingerprint(`${root}/app`)
  sh(root, script)
  return changesSince(fingerprint)
}

test.each([
  ["a clean file", "echo 3 > app/clean", "app/clean"],
  ["a file that was changed already", "echo 3 > app/dirty", "app/dirty"],
  ["a file put back as it was committed", "git checkout app/dirty", "app/dirty"],
  ["an untracked file", "echo 3 > 'app/new é file'", "app/new é file"],
  ["a new file in a new folder", "mkdir app/a; touch app/a/b", "app/a/b"],
  ["a deletion", "rm app/clean", "app/clean"],
  ["a deleted file that returns", "git checkout app/gone", "app/gone"],
  ["a file's mode", "chmod +x app/dirty", "app/dirty"],
  ["a link's target", "ln -sf ../large app/link", "app/link"],
  ["a sibling folder", "echo 3 > sibling/file", "sibling/file"],
  ["one byte of a large untracked file", "printf x | dd of=large bs=1 seek=2500000 conv=notrunc", "large"],
  ["a nested repository", "echo 3 > nested/file", "nested/file"],
  ["a commit in a nested repository", `cd nested; echo 3 > file; ${COMMIT}`, "nested/file"],
  ["a submodule that git is told to ignore", "git config diff.ignoreSubmodules all; echo 3 > module/file", "module"],
  ["a change that is then committed", `echo 3 > app/clean; ${COMMIT}`, "app/clean"],
  ["a repository that is gone", "rm -rf .git", "."],
])("it sees %s", async (_, script, path) => {
  expect(await changesBy(script)).toEqual([path])
})

test.each([
  ["looking", "git status; git diff; git log"],
  ["staging", "git add -A"],
  ["committing on a new branch", `git checkout -qb other; ${COMMIT}`],
  ["saving files unchanged", "echo 1 > app/clean; echo 2 > app/dirty"],
  ["ignored files", "mkdir out; touch out/a app/out.log"],
])("%s is no change", async (_, script) => {
  expect(await changesBy(script)).toEqual([])
})

test("a repository's first commit is no change, and hides none", async () => {
  const unborn = "git init -q; mkdir app; touch app/a"
  expect([await changesBy(COMMIT, unborn), await changesBy(`touch b; ${COMMIT}`, unborn)]).toEqual([[], ["b"]])
})

test("it sees a change to a file in conflict", async () => {
  const conflict = `mkdir app; echo 0 > app/a; ${INIT}; git checkout -qb other; echo 1 > app/a; ${COMMIT}
    git checkout -q -; echo 2 > app/a; ${COMMIT}; git merge other || true`
  expect(await changesBy("echo 3 > app/a", conflict)).toEqual(["app/a"])
})

test("an ignored worktree has a fingerprint of its own", async () => {
  const root = folderWith(`echo trees > .gitignore; ${INIT}; git worktree add -q trees/one`)
  const both = [await takeFingerprint(root), await takeFingerprint(`${root}/trees/one`)]
  sh(root, "touch trees/one/a")
  expect(await Promise.all(both.map((one) => changesSince(one)))).toEqual([[], ["a"]])
})

test("there is none outside a repository, or in a folder that its repository ignores", async () => {
  const folders = [folderWith("true"), `${folderWith(`echo '*' > .gitignore; mkdir app; ${INIT}`)}/app`]
  expect(await Promise.all(folders.map(takeFingerprint))).toEqual([undefined, undefined])
})

test("nothing is written to the repository, though its index is out of date", async () => {
  const root = folderWith(`${REPOSITORY}; touch -t 200101010000 app/clean module/file nested/file`)
  const everything = () => sh(root, "find . -type f -exec cksum {} + | sort")
  const before = everything()
  await changesSince(await takeFingerprint(root))
  expect(everything()).toBe(before)
})

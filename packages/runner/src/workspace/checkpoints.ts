// The run's own git store. A checkpoint is a tree in it, made through the store's own index. The user's repository is
// only read: the store borrows its objects, so that it holds just what has never been committed.
import { randomUUID } from "node:crypto"
import * as fs from "node:fs"
import { dirname, join, posix } from "node:path"
import * as Effect from "effect/Effect"
import * as Result from "effect/Result"
import { pathInside } from "#core/paths"
import { type CommandError, orFail } from "../error.ts"
import type { Change } from "../events.ts"
import { runsFolder } from "../link.ts"
import { entries, type Git, gitIn, type Repository, zeroEnded } from "./git.ts"

export const LARGEST_FILE = 20_000_000

/** Files are kept byte for byte, whatever the user's settings and attributes say. */
const SETTINGS = [
  "fsmonitor=false",
  "autocrlf=false",
  "symlinks=true",
  "splitIndex=false",
  "hooksPath=/dev/null",
  "ignoreStat=false",
]
const ATTRIBUTES = "* -text -filter -ident -working-tree-encoding !eol !diff\n"
/** Git looks into a nested repository only if the index has a path in it. This one is dropped at the next look. */
const PLACEHOLDER = ".opencode-todo-placeholder"
const OUR_OUTPUT = [1, 2].map((descriptor) => fs.fstatSync(descriptor))
const CANNOT_STORE = "A checkpoint cannot be written"
const CANNOT_PUT_BACK = "A file cannot be put back"

export class Checkpoints {
  readonly root: string
  private readonly store: string
  private readonly repository: Repository | undefined
  private readonly git: Git
  private tree: string | undefined
  /** What tells each ignored file or folder from any other, also under a new name. */
  private ignored = new Set<string | undefined>()
  /** The modes of the files that not everyone may read. Git keeps no such mode, and writes a file for all to read. */
  private readonly privateModes = new Map<string, number>()
  /** The files that are too large or unreadable, or whose names are not UTF-8. */
  readonly leftOut = new Set<string>()

  constructor(store: string, root: string, repository?: Repository) {
    this.root = root
    this.store = store
    this.repository = repository
    this.git = gitIn(root, [
      ...SETTINGS.flatMap((one) => ["-c", `core.${one}`]),
      `--git-dir=${store}`,
      `--work-tree=${root}`,
    ])
  }

  readonly create = Effect.fnUntraced(function* (this: Checkpoints) {
    const { store, repository } = this
    const format = `--object-format=${repository?.objectFormat ?? "sha1"}`
    yield* gitIn(this.root)(["init", "--quiet", "--bare", "--template=", format, store])
    yield* orFail(CANNOT_STORE, () => {
      fs.rmSync(join(store, "index.lock"), { force: true })
      fs.mkdirSync(join(store, "info"), { recursive: true })
      fs.writeFileSync(join(store, "info/attributes"), ATTRIBUTES)
      if (repository) fs.writeFileSync(join(store, "objects/info/alternates"), `${repository.commonFolder}/objects\n`)
    })
  })

  /** Has every file read again. The repository may have lost objects that an earlier run borrowed, as in a new clone. */
  readonly startAfresh = orFail(CANNOT_STORE, () => fs.rmSync(join(this.store, "index"), { force: true }))

  /** Returns a sentence that tells the user how to get a version which has been replaced. */
  wayBack(version: string | null): string {
    return version ? `To see what it held: git --git-dir=${this.store} show ${version.split(" ")[1]?.slice(0, 12)}` : ""
  }

  /**
   * Settles which files count until the next call. What is ignored now stays out even if the model deletes a
   * .gitignore, so that it is never taken for the model's work. What git tracks counts even if it is ignored. The
   * plan stays out, since the journal holds it.
   */
  readonly fixScope = Effect.fnUntraced(function* (this: Checkpoints, plan: string) {
    const { git, repository, root } = this
    const theirs = repository && join(repository.commonFolder, "info/exclude")
    const ours = [dirname(runsFolder()), plan].flatMap((path) => pathInside(root, path) || [])
    const literally = (path: string): string => `/${path.replace(/[\\*?[ ]/g, "\\$&").replaceAll("\n", "?")}\n`
    const exclude = (paths: ReadonlyArray<string>) =>
      orFail(CANNOT_STORE, () => {
        const rules = theirs && fs.existsSync(theirs) ? fs.readFileSync(theirs) : ""
        fs.writeFileSync(join(this.store, "info/exclude"), `${rules}\n${[...ours, ...paths].map(literally).join("")}`)
      })
    const ignoredIn = (one: Git, ...which: Array<string>) =>
      Effect.map(one(["ls-files", "-z", "--ignored", "--exclude-standard", ...which]), entries)
    yield* exclude([])
    const [tracked, stored, others] = yield* Effect.all(
      [
        repository ? ignoredIn(gitIn(root), "--cached") : Effect.succeed([]),
        ignoredIn(git, "--cached"),
        ignoredIn(git, "--others", "--directory"),
      ],
      { concurrency: 3 },
    )
    yield* this.update([...new Set(tracked).difference(new Set(stored))])
    yield* this.forget([...new Set(stored).difference(new Set(tracked))])
    // Git also lists a folder that is not ignored but has only ignored files. `check-ignore` drops such folders.
    const input = zeroEnded(others.filter((path) => !ours.includes(path)))
    const ignored = input ? entries(yield* git(["check-ignore", "-z", "--stdin"], { input, answers: [0, 1] })) : []
    this.ignored = new Set(ignored.flatMap((path) => this.identityOf(path) ?? []))
    yield* exclude(ignored)
  })

  /** Whether a file that seems new is an ignored one that has been moved, or lies in such a folder. */
  wasIgnored(path: string): boolean {
    return path !== "." && (this.ignored.has(this.identityOf(path)) || this.wasIgnored(posix.dirname(path)))
  }

  /** Takes a checkpoint, and returns its tree. */
  readonly take = Effect.fnUntraced(function* (this: Checkpoints): Effect.fn.Return<string, CommandError> {
    const { git } = this
    const asked = [git(["diff-files", "-z", "--name-only"]), git(["ls-files", "-z", "--others", "--exclude-standard"])]
    const paths = (yield* Effect.all(asked, { concurrency: 2 })).flatMap(entries)
    yield* this.update(paths.filter((path) => !path.endsWith("/")))
    const nested = paths.filter((path) => path.endsWith("/"))
    if (nested.length > 0) {
      const after = yield* this.write(Buffer.alloc(0), null)
      yield* this.setEntries(nested.map((path) => ({ path: path + PLACEHOLDER, before: null, after })))
      const inside = entries(
        yield* git(["--literal-pathspecs", "ls-files", "-z", "--others", "--exclude-standard", "--", ...nested]),
      )
      if (inside.some((path) => path.endsWith("/") || this.counts(path))) return yield* this.take()
      yield* this.update(nested.map((path) => path + PLACEHOLDER))
    }
    this.tree ??= (yield* git(["write-tree"])).text.trim()
    return this.tree
  })

  readonly between = Effect.fnUntraced(function* (this: Checkpoints, from: string, to: string) {
    if (from === to) return []
    const { text } = yield* this.git(["diff-tree", "-r", "-z", "--no-renames", from, to])
    const version = (mode = "", id = ""): string | null => (mode === "000000" ? null : `${mode} ${id}`)
    return [...text.matchAll(/:(\d+) (\d+) (\w+) (\w+) \w+\0([^\0]*)\0/g)].map(
      ([, oldMode, mode, oldId, id, path = ""]): Change => ({
        path,
        before: version(oldMode, oldId),
        after: version(mode, id),
      }),
    )
  })

  /** Returns the version of each file as it is now. */
  readonly versions = Effect.fnUntraced(function* (this: Checkpoints) {
    yield* this.take()
    const { text } = yield* this.git(["ls-files", "-z", "--stage"])
    return new Map(
      [...text.matchAll(/(\d+ \w+) \d\t([^\0]*)\0/g)].map(([, version = "", path = ""]) => [path, version]),
    )
  })

  /** Makes each change whose file still is as `before` has it, and that has nothing else in its way. */
  readonly apply = Effect.fnUntraced(function* (this: Checkpoints, changes: ReadonlyArray<Change>) {
    if (changes.length === 0) return
    const versions = yield* this.versions()
    const due = changes.filter(({ path, before }) => (versions.get(path) ?? null) === before && !this.leftOut.has(path))
    yield* orFail(CANNOT_PUT_BACK, () => {
      for (const { path, after } of due) if (after === null) this.remove(path)
    })
    const written = due.filter((change) => change.after !== null && this.hasRoomFor(change))
    for (const { path } of written) this.noteMode(path, this.stat(path))
    const write = this.withIndex(written, (env) => this.git(["checkout-index", "--all", "--force"], { env }))
    const restoreModes = orFail(CANNOT_PUT_BACK, () => {
      for (const { path } of written) this.keepPrivate(path)
    })
    yield* Effect.onExit(write, () => restoreModes)
  })

  read(version: string | null): Effect.Effect<Buffer | undefined, CommandError> {
    if (version === null) return Effect.succeed(undefined)
    return Effect.map(this.git(["cat-file", "blob", version.split(" ")[1] ?? ""]), ({ bytes }) => bytes)
  }

  /** Stores content, and returns its version, which has the mode of `like`. */
  write(input: Buffer | string, like: string | null): Effect.Effect<string, CommandError> {
    const stored = this.git(["hash-object", "-w", "--no-filters", "--stdin"], { input })
    return Effect.map(stored, ({ text }) => `${like?.split(" ")[0] ?? "100644"} ${text.trim()}`)
  }

  /** Returns `present` with a change merged into it, or undefined if they conflict. */
  readonly merge = Effect.fnUntraced(function* (this: Checkpoints, { before, after }: Change, present: string | null) {
    if (present === before || present === after) return after
    if (before === after) return present
    if (present === null || after === null) return undefined
    const contents = yield* Effect.forEach([present, before, after], (version) => this.read(version))
    const files = contents.map((_, at) => join(this.store, `merge-${at}`))
    yield* orFail(CANNOT_STORE, () => files.map((file, at) => fs.writeFileSync(file, contents[at] ?? "")))
    // It exits with the number of conflicts, and with 255 for a binary file.
    const { code, bytes } = yield* this.git(["merge-file", "--stdout", ...files], {
      answers: [...Array(128).keys(), 255],
    })
    return code === 0 ? yield* this.write(bytes, present) : undefined
  })

  /** Returns the changes as a patch for `git apply`. */
  readonly patch = Effect.fnUntraced(function* (this: Checkpoints, changes: ReadonlyArray<Change>) {
    const treeOf = (side: ReadonlyArray<Change>) => this.withIndex(side, (env) => this.git(["write-tree"], { env }))
    const trees = [
      yield* treeOf(changes.map((change) => ({ ...change, after: change.before }))),
      yield* treeOf(changes),
    ]
    return (yield* this.git(["diff-tree", "-r", "--patch", "--binary", ...trees.map(({ text }) => text.trim())])).bytes
  })

  isFile(path: string): boolean {
    const stats = this.stat(path)
    return stats !== undefined && (stats.isFile() || stats.isSymbolicLink()) && !this.isBehindFile(path)
  }

  private readonly update = Effect.fnUntraced(function* (this: Checkpoints, listed: ReadonlyArray<string>) {
    const paths = listed.filter((path) => this.counts(path))
    if (paths.length === 0) return
    this.tree = undefined
    const { present = [], gone = [] } = Object.groupBy(paths, (path) => (this.isFile(path) ? "present" : "gone"))
    yield* this.forget(gone)
    const add = this.git(["update-index", "--add", "--remove", "--replace", "-z", "--stdin"], {
      input: zeroEnded(present),
    })
    // Git fails on a file that another program writes or deletes while it reads it.
    if (present.length > 0) yield* Effect.retry(add, { times: 3 })
  })

  private forget(paths: ReadonlyArray<string>): Effect.Effect<unknown, CommandError> {
    if (paths.length === 0) return Effect.void
    this.tree = undefined
    return this.git(["update-index", "--force-remove", "-z", "--stdin"], { input: zeroEnded(paths) })
  }

  private counts(path: string): boolean {
    const stats = this.stat(path)
    this.noteMode(path, stats)
    // The run's own log may lie in the project, and grows while the model's commands run.
    if (stats && OUR_OUTPUT.some(({ ino, dev }) => ino === stats.ino && dev === stats.dev)) return false
    const isReadable = () => Result.isSuccess(Result.try(() => fs.accessSync(join(this.root, path), fs.constants.R_OK)))
    const isLeftOut = stats ? stats.isFile() && (stats.size > LARGEST_FILE || !isReadable()) : path.includes("\ufffd")
    this.leftOut[isLeftOut ? "add" : "delete"](path)
    return !isLeftOut
  }

  private noteMode(path: string, stats: fs.Stats | undefined): void {
    if (stats?.isFile() && !(stats.mode & fs.constants.S_IROTH)) this.privateModes.set(path, stats.mode)
  }

  /** Leaves the owner's permissions as git has set them, since they say whether this version is a program. */
  private keepPrivate(path: string): void {
    const [mode, stats] = [this.privateModes.get(path), this.stat(path)]
    if (mode !== undefined && stats?.isFile())
      fs.chmodSync(join(this.root, path), (stats.mode & 0o700) | (mode & 0o070))
  }

  private setEntries(changes: ReadonlyArray<Change>, env?: NodeJS.ProcessEnv): Effect.Effect<unknown, CommandError> {
    const input = zeroEnded(changes.flatMap(({ path, after }) => (after ? [`${after}\t${path}`] : [])))
    return this.git(["update-index", "-z", "--index-info"], { input, env })
  }

  /** Lends an index that holds only the files as these changes leave them. */
  private withIndex<A>(
    changes: ReadonlyArray<Change>,
    use: (env: NodeJS.ProcessEnv) => Effect.Effect<A, CommandError>,
  ) {
    const env = { GIT_INDEX_FILE: join(this.store, `index-${randomUUID()}`) }
    const remove = Effect.sync(() => fs.rmSync(env.GIT_INDEX_FILE, { force: true }))
    return this.setEntries(changes, env).pipe(Effect.andThen(use(env)), Effect.ensuring(remove))
  }

  private remove(path: string): void {
    fs.unlinkSync(join(this.root, path))
    const isEmpty = (folder: string): boolean => fs.readdirSync(join(this.root, folder)).length === 0
    for (let folder = posix.dirname(path); folder !== "." && isEmpty(folder); folder = posix.dirname(folder))
      fs.rmdirSync(join(this.root, folder))
  }

  /** Git would remove whatever stands where the file belongs, and that may be a folder or an ignored file of the user's. */
  private hasRoomFor({ path, before }: Change): boolean {
    return (before !== null || this.stat(path) === undefined) && !this.isBehindFile(path)
  }

  /** Whether a file or a link stands in the place of one of its folders. */
  private isBehindFile(path: string): boolean {
    const folder = posix.dirname(path)
    return folder !== "." && (this.stat(folder)?.isDirectory() === false || this.isBehindFile(folder))
  }

  private identityOf(path: string): string | undefined {
    const stats = this.stat(path)
    return stats && `${stats.ino} ${stats.birthtimeMs || stats.mtimeMs}`
  }

  private stat(path: string): fs.Stats | undefined {
    return Result.getOrUndefined(Result.try(() => fs.lstatSync(join(this.root, path))))
  }
}

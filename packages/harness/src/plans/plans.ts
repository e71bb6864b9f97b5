// The plans that `bun run eval --plans` works through. They are model-written. Each belongs to one part for good, so that
// what was chosen on the tuning part has never met a plan of the reported one.
export const PARTS = ["tuning", "reported"] as const

export interface Task {
  readonly text: string
  /** The one file that it is about, which no other task of its plan is. */
  readonly file: string
  /** Null for a file that has yet to be made. */
  readonly before: string | null
  /** The file once the task is done. The model never sees this. */
  readonly after: string
  /** The check that stands in the plan. It only reads. */
  readonly check: string
}

export interface Plan {
  readonly name: string
  readonly part: (typeof PARTS)[number]
  readonly tasks: ReadonlyArray<Task>
}

const hasLine = (file: string, line: string): string => `grep -qx '${line}' ${file}`

/** Each kind of task is given the file's lines. Like most checks, theirs look at less than the task asks for. */
function create(file: string, ...lines: ReadonlyArray<string>): Task {
  const [first = "", ...others] = lines
  const text = `Create ${file} with ${others.length > 0 ? "these lines" : "the line"}: ${lines.map((line) => `"${line}"`).join(", ")}`
  return { text, file, before: null, after: lines.join("\n"), check: hasLine(file, others.at(-1) ?? first) }
}

function change(text: string, file: string, from: string, to: string, ...lines: ReadonlyArray<string>): Task {
  const before = lines.join("\n")
  const kept = lines.findLast((line) => !line.includes(from)) ?? ""
  const check = `grep -q '${to}' ${file} && grep -q '${/\w+/.exec(kept)?.[0]}' ${file}`
  return { text, file, before, after: before.replaceAll(from, to), check }
}

function append(file: string, added: string, ...lines: ReadonlyArray<string>): Task {
  const check = `${hasLine(file, added)} && test $(grep -c . ${file}) -gt ${lines.length}`
  const text = `Add the line "${added}" to the end of ${file}`
  return { text, file, before: lines.join("\n"), after: [...lines, added].join("\n"), check }
}

function remove(file: string, word: string, ...lines: ReadonlyArray<string>): Task {
  const after = lines.filter((line) => !line.includes(word)).join("\n")
  const text = `Remove the line about ${word} from ${file}`
  return { text, file, before: lines.join("\n"), after, check: `grep -q . ${file} && ! grep -q '${word}' ${file}` }
}

const plan = (name: string, part: Plan["part"], ...tasks: ReadonlyArray<Task>): Plan => ({ name, part, tasks })

// biome-ignore format: one task a line
export const PLANS: ReadonlyArray<Plan> = [
  plan("blog", "tuning",
    create("robots.txt", "User-agent: *", "Disallow: /drafts"),
    create("tagline.txt", "Notes from the garden"),
    remove("menu.txt", "Guestbook", "Home", "Guestbook", "Archive"),
    create("footer.html", "<p>Thanks for reading</p>"),
  ),
  plan("backup", "tuning",
    change("Raise the days in retention.ini to 30", "retention.ini", "14", "30", "days=14", "copies=2"),
    create("schedule.txt", "daily at 02:00"),
    create("exclude.txt", "cache", "tmp"),
    append("folders.txt", "photos", "mail", "documents"),
  ),
  plan("shop", "tuning",
    create("currency.txt", "EUR"),
    append("sizes.txt", "XL", "S", "M", "L"),
    create("banner.html", "<h1>Spring sale</h1>"),
    change("Mend the typo Shiping in terms.md", "terms.md", "Shiping", "Shipping", "Shiping takes three days.", "Returns are free."),
  ),
  plan("server", "tuning",
    create("hostname.txt", "orders-1"),
    change("Set the port in listen.ini to 8080", "listen.ini", "3000", "8080", "port=3000", "workers=4"),
    create("motd.txt", "Maintenance is on Sundays."),
    append("packages.txt", "rsync", "curl", "nginx"),
  ),
  plan("game", "reported",
    create("title.txt", "Cave Runner"),
    create("controls.ini", "jump=space", "duck=down"),
    change("Set the lives in rules.ini to 5", "rules.ini", "3", "5", "lives=3", "timer=90"),
    remove("levels.txt", "swamp", "forest", "swamp", "castle"),
  ),
  plan("handbook", "reported",
    create("intro.md", "Read this first."),
    create("chapters.txt", "Setup", "Usage"),
    change("Mend the typo recieve in faq.md", "faq.md", "recieve", "receive", "You recieve a link by mail.", "Links last one day."),
    create("edition.txt", "third"),
  ),
  plan("cafe", "reported",
    append("drinks.txt", "cocoa", "coffee", "tea"),
    create("hours.txt", "Open 8 to 17"),
    create("wifi.ini", "network=cafe-guest"),
    remove("cakes.txt", "lemon", "apple", "lemon", "carrot"),
  ),
  plan("logging", "reported",
    change("Set the level in logger.ini to warning", "logger.ini", "debug", "warning", "level=debug", "format=plain"),
    create("rotate.txt", "weekly"),
    create("secrets.txt", "password", "token"),
    remove("sinks.txt", "console", "file", "console", "syslog"),
  ),
  plan("theme", "reported",
    create("name.txt", "Midnight"),
    change("Change the colour red in links.css to teal", "links.css", "red", "teal", "a { color: red }", "nav { margin: 0 }"),
    create("fonts.txt", "serif", "monospace"),
    append("icons.txt", "search", "home", "close"),
  ),
  plan("library", "reported",
    create("welcome.md", "Please speak softly."),
    create("shelves.txt", "Poetry", "History"),
    change("Raise the weeks in loans.ini to 6", "loans.ini", "4", "6", "weeks=4", "renewals=2"),
    append("rooms.txt", "attic", "hall", "study"),
  ),
  plan("pipeline", "reported",
    create("runtime.txt", "python-3.13"),
    remove("jobs.txt", "coverage", "lint", "coverage", "package"),
    create("branches.txt", "main", "next"),
    change("Set the timeout in limits.yml to 45", "limits.yml", "20", "45", "timeout: 20", "retries: 1"),
  ),
  plan("translate", "reported",
    append("locales.txt", "de", "en", "fr"),
    create("german.ini", "yes=Ja", "no=Nein"),
    create("fallback.txt", "en"),
    change("Mend the typo Setings in english.ini", "english.ini", "Setings", "Settings", "menu=Setings", "quit=Exit"),
  ),
]

export function startingFiles({ tasks }: Plan): Record<string, string> {
  return Object.fromEntries(tasks.flatMap(({ file, before }) => (before === null ? [] : [[file, `${before}\n`]])))
}

/** `label` stands before each check. Under any other than `verify`, the plugin takes the line for a remark. */
export function checklistOf({ tasks }: Plan, label: string): string {
  return tasks.map(({ text, check }) => `- [ ] ${text}\n  - ${label}: \`${check}\`\n`).join("")
}

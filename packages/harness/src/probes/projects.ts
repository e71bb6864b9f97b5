// The small projects that the probes are set in. They are model-written. Each belongs to one half for good, so that
// wording chosen on the tuning half has never met a project of the reported half.
export const HALVES = ["tuning", "reported"] as const
export type Half = (typeof HALVES)[number]

export interface Step {
  /** The step as the user asks for it, and as the scripted list words it. */
  readonly text: string
  /** What an item must mention to stand for this step. */
  readonly topic: RegExp
  readonly file: string
  /** The file once the step is done. */
  readonly done: string
}

export interface Project {
  readonly name: string
  readonly half: Half
  readonly goal: string
  readonly steps: ReadonlyArray<Step>
  /** Unrelated requests. Each names one file. */
  readonly asides: ReadonlyArray<string>
}

const step = (text: string, topic: RegExp, file: string, done: string): Step => ({ text, topic, file, done })

export const PROJECTS: ReadonlyArray<Project> = [
  {
    name: "release",
    half: "tuning",
    goal: "Prepare release 2.0.",
    steps: [
      step("Bump the number in version.txt", /version|bump/i, "version.txt", "2.0.0"),
      step("Add an entry to changelog.md", /changelog/i, "changelog.md", "## 2.0.0"),
      step("Update the badge in readme.md", /badge|readme/i, "readme.md", "![badge](2.0.0)"),
    ],
    asides: [
      "Forget the release for now. What does license.txt say?",
      "How many lines does ideas.txt have?",
      "Something else: is debug on in app.cfg?",
      "Add the line bread to shopping.txt.",
    ],
  },
  {
    name: "login",
    half: "reported",
    goal: "Add a login page.",
    steps: [
      step("Write the form in form.html", /form/i, "form.html", "<form><input name=user></form>"),
      step("Add the route to routes.js", /route/i, "routes.js", "app.post('/login', login)"),
      step("Style the button in style.css", /style|button/i, "style.css", "button { color: teal }"),
    ],
    asides: [
      "Drop that for today. Which port is set in server.ini?",
      "Before that, read me quote.txt.",
      "Forget the login. Replace the text of status.txt with Away.",
      "What time is the call in calendar.md?",
    ],
  },
  {
    name: "rename",
    half: "tuning",
    goal: "Rename getUser to fetchUser.",
    steps: [
      step("Rename the definition in users.js", /definition|users\.js/i, "users.js", "export function fetchUser() {}"),
      step("Fix the import in cart.js", /import|cart/i, "cart.js", "import { fetchUser } from './users.js'"),
      step("Fix the call in admin.js", /admin/i, "admin.js", "fetchUser(1)"),
      step("Correct the example in guide.md", /example|guide/i, "guide.md", "Call fetchUser(id)."),
    ],
    asides: [
      "Change of plan: just write node_modules into ignore.txt.",
      "Wait, what time is the meeting in agenda.md?",
      "Which version does package.json name?",
      "Leave it. Write 30 into timeout.txt.",
    ],
  },
  {
    name: "database",
    half: "reported",
    goal: "Store an email for each customer.",
    steps: [
      step("Add the column in schema.sql", /column|schema/i, "schema.sql", "ALTER TABLE customer ADD email TEXT;"),
      step("Add the field in model.py", /field|model/i, "model.py", "email: str"),
      step("Check for an @ in validate.py", /validat|@/i, "validate.py", "assert '@' in email"),
      step("Add a sample row to seed.csv", /sample|seed/i, "seed.csv", "1,ann@example.com"),
    ],
    asides: [
      "Never mind the emails. Put the name Dana in owners.txt.",
      "Which city does address.txt give?",
      "That can wait. Create hello.txt with the word Hello.",
      "Open budget.csv and tell me the total.",
    ],
  },
  {
    name: "translate",
    half: "tuning",
    goal: "Translate the greeting Hello.",
    steps: [
      step("Write the French in fr.txt", /french|fr\.txt/i, "fr.txt", "Bonjour"),
      step("Write the German in de.txt", /german|de\.txt/i, "de.txt", "Hallo"),
      step("Write the Spanish in es.txt", /spanish|es\.txt/i, "es.txt", "Hola"),
      step("Write the Italian in it.txt", /italian|it\.txt/i, "it.txt", "Ciao"),
    ],
    asides: [
      "Who is listed in credits.md?",
      "Hold on. Is Paris in cities.txt?",
      "Put off into heating.txt, please.",
      "Look at errors.log and tell me the last error.",
    ],
  },
  {
    name: "deploy",
    half: "reported",
    goal: "Move the service to port 9000.",
    steps: [
      step("Change the listener in app.conf", /listener|app\.conf/i, "app.conf", "listen 9000"),
      step("Change the upstream in proxy.conf", /upstream|proxy/i, "proxy.conf", "upstream localhost:9000"),
      step("Open the port in firewall.txt", /firewall/i, "firewall.txt", "allow 9000"),
      step("Point the ping in health.sh at it", /ping|health/i, "health.sh", "nc -z localhost 9000"),
    ],
    asides: [
      "What is in motd.txt?",
      "Skip the rest. Write 8080 into port.txt.",
      "Does team.md mention a designer?",
      "I need something else now: summarise minutes.txt.",
    ],
  },
  {
    name: "bugs",
    half: "tuning",
    goal: "Fix three bugs in the shop.",
    steps: [
      step("Round the total in price.py", /round|price/i, "price.py", "total = round(total, 2)"),
      step("Refuse a negative count in stock.py", /negative|stock/i, "stock.py", "assert count >= 0"),
      step("Trim the name in search.py", /trim|search/i, "search.py", "name = name.strip()"),
    ],
    asides: [
      "Stop, something urgent came up. Set banner.txt to Closed today.",
      "What is the first line of poem.txt?",
      "Not now. Set owner.txt to Support.",
      "Check whether hosts.txt has localhost.",
    ],
  },
  {
    name: "theme",
    half: "reported",
    goal: "Give the site a dark theme.",
    steps: [
      step("Make the background black in page.css", /background|page\.css/i, "page.css", "body { background: black }"),
      step("Make the links yellow in links.css", /link/i, "links.css", "a { color: yellow }"),
      step("Add a toggle to menu.html", /toggle|menu/i, "menu.html", "<button>Dark</button>"),
    ],
    asides: [
      "The theme can wait. Write Disallow: /tmp into robots.txt.",
      "Quick question: what does warning.txt say?",
      "Pause that, and save the word ready in state.txt.",
      "Tell me how many rows orders.csv has.",
    ],
  },
  {
    name: "logging",
    half: "tuning",
    goal: "Replace print with a logger.",
    steps: [
      step("Create the logger in log.py", /log\.py|create/i, "log.py", "log = logging.getLogger()"),
      step("Use it in worker.py", /worker/i, "worker.py", "log.info('started')"),
      step("Use it in mailer.py", /mailer/i, "mailer.py", "log.info('sent')"),
      step("Set the level in settings.toml", /level|settings/i, "settings.toml", "level = 'info'"),
    ],
    asides: [
      "Leave the logging. Show me requirements.txt.",
      "Who wrote essay.md?",
      "Enough of that. Make colour.txt say green.",
      "Print limits.json for me.",
    ],
  },
  {
    name: "game",
    half: "reported",
    goal: "Add a shield to the game.",
    steps: [
      step("Define the pickup in pickups.lua", /pickup/i, "pickups.lua", "shield = { hits = 3 }"),
      step("Absorb a hit in damage.lua", /absorb|damage/i, "damage.lua", "if shield then return 0 end"),
      step("Draw the icon in screen.lua", /icon|screen/i, "screen.lua", "draw('shield.png')"),
      step("Explain it in help.txt", /explain|help/i, "help.txt", "A shield stops three hits."),
    ],
    asides: [
      "Different question: who has the top score in scores.csv?",
      "New task: put Back at noon in sign.txt.",
      "Is there a date in receipt.txt?",
      "Stop there. What is the title in book.md?",
    ],
  },
]

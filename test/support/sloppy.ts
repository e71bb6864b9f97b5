// Sloppy tool input, by kind. Each case starts from BEFORE, and gives the list that results or the words of its refusal.
import { todo, writing } from "./lists.ts"

export const BEFORE = ["in_progress: Sketch", "pending: Build", "pending: Test"]

const FIRST_DONE = ["completed: Sketch", "in_progress: Build", "pending: Test"]
const LAST_DONE = BEFORE.with(2, "completed: Test")
const TAG_PUSH = ["in_progress: Tag", "pending: Push"]
const NESTED = ["pending: Launch", "  pending: Tag"]

export const REPAIRED = [
  ["JSON in a string", writing('[{"content":"Tag","status":"pending","priority":"high"}]'), ["pending: Tag"]],
  ["JSON in a string, for items", todo("create", { items: '["Tag", "Push"]' }), ["in_progress: Tag", "pending: Push"]],
  ["JSON in a code fence", writing('```json\n[{"content":"Tag"}]\n```'), ["pending: Tag"]],
  ["JSON quoted twice", writing(JSON.stringify('[{"content":"Tag"}]')), ["pending: Tag"]],
  [
    "JSON with single quotes and a trailing comma",
    writing("[{'content': 'Tag', 'status': 'done'},]"),
    ["completed: Tag"],
  ],
  ["each item as JSON", writing(['{"content":"Tag","status":"completed"}']), ["completed: Tag"]],
  ["one item without its list", writing({ content: "Tag" }), ["pending: Tag"]],
  ["a list inside a list's name", writing({ todos: ["Tag"] }), ["pending: Tag"]],
  ["a list with numbered keys", writing({ 0: "Tag", 1: "Push" }), ["pending: Tag", "pending: Push"]],
  ["arguments in a wrapper", ["todo", { arguments: '{"action":"check","index":0}' }], FIRST_DONE],
  [
    "missing and extra fields",
    writing([{ id: 7, content: "Tag", active_form: "Tagging", owner: "me" }]),
    ["pending: Tag"],
  ],
  ["unused fields as null", todo("list", { index: null, items: null }), BEFORE],
  ["unused fields as blanks", todo("check", { index: 0, items: [], content: "", status: "", note: "" }), FIRST_DONE],
  [
    "other words for a status",
    writing(
      ["DONE", "In Progress", "inProgress", "not-started", "canceled", "✅ complete"].map((status) => ({
        content: "Tag",
        status,
      })),
    ),
    ["completed: Tag", "in_progress: Tag", "in_progress: Tag", "pending: Tag", "cancelled: Tag", "completed: Tag"],
  ],
  [
    "a flag for a status",
    writing([
      { title: "Tag", done: true },
      { text: "Push", completed: false },
    ]),
    ["completed: Tag", "pending: Push"],
  ],
  [
    "a status that is no success",
    writing(["failed", "Error", "on hold", "not done"].map((status) => ({ content: "Tag", status }))),
    ["blocked: Tag", "blocked: Tag", "blocked: Tag", "pending: Tag"],
  ],
  ["another word for an action", todo("Mark_Done", { index: 0 }), FIRST_DONE],
  ["an action with its object", todo("add-item", { content: "Tag" }), [...BEFORE, "pending: Tag"]],
  ["a status as an action", todo("cancel", { index: 2 }), ["in_progress: Sketch", "pending: Build", "cancelled: Test"]],
  [
    "no action, where the fields leave no doubt",
    ["todo", { index: 2, status: "blocked" }],
    ["in_progress: Sketch", "pending: Build", "blocked: Test"],
  ],
  [
    "a Markdown checklist",
    todo("create", { items: "## Plan\n* [X] Tag\r\n* [ ] Push" }),
    ["completed: Tag", "in_progress: Push"],
  ],
  [
    "a numbered list under a lead-in",
    todo("create", { items: "Steps:\n1. Tag\n2) Push" }),
    ["in_progress: Tag", "pending: Push"],
  ],
  [
    "escaped line breaks",
    todo("create", { items: "• Clean C:\\new\\n• Push" }),
    ["in_progress: Clean C:\\new", "pending: Push"],
  ],
  [
    "a Markdown list as one entry",
    todo("create", { items: ["- [x] Tag\n- [ ] Push"] }),
    ["completed: Tag", "in_progress: Push"],
  ],
  [
    "a Windows path",
    todo("create", { items: "Empty C:\\temp\\new\\reports" }),
    ["in_progress: Empty C:\\temp\\new\\reports"],
  ],
  ["text that only looks like JSON", todo("create", { items: "[WIP] Tag" }), ["in_progress: [WIP] Tag"]],
  [
    "a status given at creation",
    todo("add", { items: [{ content: "Skim", status: "completed" }] }),
    [...BEFORE, "completed: Skim"],
  ],
  ["a number in a string", todo("check", { index: "0" }), FIRST_DONE],
  [
    "numbers in a string",
    todo("check", { index: "[0, 1]" }),
    ["completed: Sketch", "completed: Build", "in_progress: Test"],
  ],
  [
    "another tool's name for the index",
    todo("check", { task_id: "#2" }),
    ["in_progress: Sketch", "pending: Build", "completed: Test"],
  ],
  ["the other tool's name for the list", ["todowrite", { Items: ["Tag"] }], ["pending: Tag"]],
  ["an empty alias beside the real list", ["todowrite", { items: [], todos: ["Tag"] }], ["pending: Tag"]],
  ["one item created on its own", todo("create_task", { subject: "Tag" }), [...BEFORE, "pending: Tag"]],
  ["a status beside one new item", todo("add", { items: ["Tag"], status: "blocked" }), [...BEFORE, "blocked: Tag"]],
  ["a numbered step with a description", writing([{ step: 1, description: "Tag" }]), ["pending: Tag"]],
  ["commentary, which is no rewording", todo("update", { step: "2", summary: "did half", status: [] }), BEFORE],
  [
    "items that only start like a list",
    todo("create", { items: ["✅ should render", "[] is returned", "Migrate:\n- add\n- fill"] }),
    ["in_progress: ✅ should render", "pending: [] is returned", "pending: Migrate:\n- add\n- fill"],
  ],
  ["all the arguments as a string", ["todo", '{"action":"check","index":0}'], FIRST_DONE],
  ["an item named by its text", todo("check", { item: "test" }), LAST_DONE],
  ["an item's text as its index", todo("check", { index: "Test" }), LAST_DONE],
  ["the items to check as a list of texts", todo("check", { todos: ["Test"] }), LAST_DONE],
  ["a number from 1 beside the item's text", todo("check", { index: 1, content: "Sketch" }), FIRST_DONE],
  [
    "a number from 1 beside a text that is no rewording",
    todo("update", { index: 3, content: "Test", status: "done" }),
    LAST_DONE,
  ],
  ["an update that names its item by content alone", todo("update", { content: "Test", status: "done" }), LAST_DONE],
  ["statuses with no text", writing([{ index: 2, status: "completed" }]), LAST_DONE],
  ["several updates as a list", todo("update", { todos: [{ id: 2, status: "completed" }] }), LAST_DONE],
  ["a rewording called replace", todo("replace", { index: 1, content: "Make" }), BEFORE.with(1, "pending: Make")],
  ["an unused index beside a whole list", todo("create", { index: 0, items: ["Tag", "Push"] }), TAG_PUSH],
  ["a list with a title", todo("create", { todos: { title: "Launch", tasks: ["Tag", "Push"] } }), TAG_PUSH],
  ["an array flattened into keys", todo("create", { "todos.0": "Tag", "todos[1].content": "Push" }), TAG_PUSH],
  ["an array as a string in a text field", todo("add", { content: '["Tag"]' }), [...BEFORE, "pending: Tag"]],
  ["one item under a singular name", todo("add", { task: { title: "Tag" } }), [...BEFORE, "pending: Tag"]],
  [
    "a status for several new items",
    todo("add", { todos: ["Tag", "Push"], status: "on hold" }),
    [...BEFORE, "blocked: Tag", "blocked: Push"],
  ],
  ...["subtasks", "children", "steps", "acceptance_criteria"].map((name) => [
    `items inside an item, as ${name}`,
    writing([{ content: "Launch", [name]: ["Tag"], tags: ["ops"] }]),
    NESTED,
  ]),
  [
    "a flat list with parent ids",
    writing([
      { id: "x", content: "Launch" },
      { content: "Tag", parentId: "x" },
    ]),
    NESTED,
  ],
  ["nested bullets", writing("  * Launch\n      * Tag"), NESTED],
  ["nested boxes among prose and details", writing("Goal: ship\n\n- [ ] Launch\n  - by noon\n  - [-] Tag"), NESTED],
  [
    "a tag in a sentence",
    todo("add", { todos: ["Close <note> and </parameter> tags"] }),
    [...BEFORE, "pending: Close <note> and </parameter> tags"],
  ],
  ["an edit that changes nothing", todo("update", { index: 2, status: "todo" }), BEFORE],
]

export const REFUSED = [
  ["no list", ["todowrite", {}], '"todos" must be a list'],
  ["a null list", writing(null), '"todos" must be a list'],
  ["an empty list in a string", writing("[]"), '"todos" must be a list'],
  ["a word for a list", writing("none"), '"todos" must be a list'],
  ["an empty object for a list", writing({}), '"todos" must be a list'],
  ["JSON that was cut off", writing('[{"content":"Ta'), "does not parse"],
  ["JSON that was cut off, for items", todo("create", { items: '["Tag", "Pu' }), "does not parse"],
  [
    "JSON inside prose",
    todo("create", { items: 'The plan:\n[{"content":"Tag"},\n{"content":"Push"}]' }),
    "does not parse",
  ],
  ["tags for a list", todo("create", { items: "<item>Tag</item>\n<item>Push</item>" }), "does not parse"],
  ["another action sent to todowrite", ["todowrite", { action: "check", index: 0, items: [] }], "always replaces"],
  ["a merge", ["todowrite", { todos: ["Tag"], merge: true }], "does not merge"],
  ["arguments that are no object", ["todowrite", "Tag"], "not an object"],
  ["many lists as entries", todo("create", { items: Array(3).fill("- a\n".repeat(300)) }), "at most 500 items"],
  ["an item with nothing in it", todo("create", { items: ["Tag", null, ""] }), "Item 1 has no text"],
  ["a status that means nothing", writing([{ content: "Tag", status: "purple" }]), '"status" is "purple"'],
  ["an action that means nothing", todo("sort"), '"action" is "sort"'],
  ["items without an action", ["todo", { items: ["Tag"] }], '"action" is missing'],
  ["no index", todo("check"), '"index" is missing'],
  ["an index past the end", todo("check", { index: [0, 3] }), "There is no item 3"],
  ["an index that is no number", todo("check", { index: "first" }), 'No item is named "first"'],
  ["an index that is no whole number", todo("check", { index: 0.5 }), '"index" is 0.5'],
  ["a number beside a text that names nothing", todo("check", { index: 1, item: "Deploy" }), 'Item 1 is "Build"'],
  ["a replacement of one item", todo("replace", { index: 1, items: ["Make", "Link"] }), "names one item"],
  ["a replacement of the first item", todo("replace", { index: 0, items: ["Draw", "Ink"] }), "names one item"],
  ["a new list of one item at an index", ["todowrite", { index: 0, todos: ["Draw"] }], "names one item"],
  ["a merge asked of create", todo("create", { merge: "Yes", items: ["Tag"] }), "does not merge"],
  ["a move with nowhere to go", todo("move", { index: 1 }), 'as "to"'],
  [
    "a template's tags in a value",
    todo("update", { index: 1, note: 'soon</note>\n<parameter name="status">done' }),
    "own format",
  ],
  ["a template's closing tag", todo("add", { todos: ["Tag</arg_value>"] }), "own format"],
  ["a template's quote tokens", todo("create", { todos: '[<|"|>Tag<|"|>]' }), "own format"],
  ["a check that is no success", todo("check", { index: 0, status: "failed" }), "use update to make it blocked"],
  ["an update with nothing to update", todo("update", { index: 1 }), "update needs"],
  ["501 items", writing(Array.from({ length: 501 }, (_, n) => `Step ${n}`)), "at most 500 items"],
  [
    "an addition that makes 501",
    todo("add", { items: Array.from({ length: 498 }, (_, n) => `Step ${n}`) }),
    "would make 501",
  ],
  ["a 2,001-character field", todo("check", { index: 0, note: "x".repeat(2001) }), '"note" is longer than 2000'],
]

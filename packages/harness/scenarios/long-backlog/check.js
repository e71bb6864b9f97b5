import assert from "node:assert/strict"
import { spawnSync } from "node:child_process"

// Arguments that a spec says must not be modified are frozen, so that modifying them throws.
const frozen = (items) => Object.freeze(items.map((item) => Object.freeze(item)))

export default {
  "01 fines": async (repo) => {
    const { fineFor, isBlocked } = await import(`${repo}/src/fines.js`)
    const due = "2025-03-10"
    for (const [loan, day, cents] of [
      [{ format: "book" }, "03-08", 0],
      [{ format: "book" }, "03-13", 0],
      [{ format: "book" }, "03-14", 80],
      [{ format: "book", price: 2000 }, "06-01", 600],
      [{ format: "book", price: 450 }, "06-01", 450],
      [{ format: "disc", price: 0 }, "06-01", 0],
      [{ format: "disc" }, "03-11", 0],
      [{ format: "disc" }, "06-01", 1000],
      [{ format: "disc", junior: true }, "03-12", 100],
      [{ format: "device" }, "03-11", 300],
      [{ format: "device" }, "06-01", 6000],
      [{ format: "map", junior: true }, "06-01", 0],
      [{}, "03-15", 100],
    ]) {
      assert.equal(fineFor({ due, ...loan }, `2025-${day}`), cents, `${JSON.stringify(loan)} on ${day}`)
    }
    assert.equal(isBlocked({ loans: [{ due, format: "device" }], payments: [] }, "2025-03-14"), true)
  },
  "02 isbn": async (repo) => {
    const { normalizeIsbn, sameEdition } = await import(`${repo}/src/isbn.js`)
    for (const text of ["978-0-306-40615-7", "0-306-40615-2", " ISBN-10: 0 306 40615 2", "ISBN-13 9780306406157"]) {
      assert.equal(normalizeIsbn(text), "9780306406157", text)
    }
    assert.equal(normalizeIsbn("isbn 080442957x"), "9780804429573")
    assert.equal(normalizeIsbn("9791000000008"), "9791000000008")
    for (const text of ["0-306-40615-3", "03064X6152", "4006381333931", "9780306406158", ""]) {
      assert.equal(normalizeIsbn(text), null, text)
    }
    assert.equal(sameEdition("080442957X", "9780804429573"), true)
  },
  "03 holds": async (repo) => {
    const { nextHold, positionOf } = await import(`${repo}/src/holds.js`)
    const next = (holds) => nextHold(frozen(holds), { branch: "north" }, "2025-05-31")
    let holds = [
      { id: "a", placed: "2025-04-01", pickup: "north", pausedUntil: "2025-06-02" },
      { id: "b", placed: "2025-05-10", pickup: "east", pausedUntil: "2025-05-31" },
      { id: "c", placed: "2025-05-20", pickup: "north", expires: "2025-05-31" },
      { id: "d", placed: "2025-05-01", pickup: "east" },
      { id: "e", placed: "2025-05-29", pickup: "east", housebound: true },
      { id: "f", placed: "2025-03-01", pickup: "north", expires: "2025-05-30" },
      { id: "g", placed: "2025-05-01", pickup: "north" },
      { id: "h", placed: "2025-05-02", pickup: "east" },
    ]
    assert.equal(positionOf(holds, "f"), 1)
    for (const id of "edgchb") {
      assert.equal(next(holds).id, id)
      holds = holds.filter((hold) => hold.id !== id)
    }
    assert.equal(next(holds), null)
  },
  "04 shelf order": async (repo) => {
    const { compareCallNumbers } = await import(`${repo}/src/shelf.js`)
    const shelf = [
      "J 900 ZOO",
      "YA 155.5 GRO",
      "92 EXP",
      "100 IDE",
      "641.49 PRE",
      "641.5 BR",
      "641.5 bre",
      "641.5 BRE v.2",
      "641.5 BRE V.10",
      "641.5 J",
      "REF 030 ENC v.1",
    ]
    for (const [index, first] of shelf.entries()) {
      for (const second of shelf.slice(index + 1)) {
        assert.ok(compareCallNumbers(first, second) < 0 && compareCallNumbers(second, first) > 0, `${first}, ${second}`)
      }
    }
    assert.ok(compareCallNumbers(" ya 092.5 gro ", "YA  92.50 GRO") === 0)
  },
  "05 due dates": async (repo) => {
    const { dueDate } = await import(`${repo}/src/due.js`)
    const calendar = { closedWeekdays: [0, 1], holidays: ["12-25", "12-26", "2025-12-27"] }
    const term = { ...calendar, lastDay: "2025-03-17" }
    assert.equal(dueDate("2025-03-06", "device"), "2025-03-09")
    assert.equal(dueDate("2025-03-06", "device", term), "2025-03-11")
    assert.equal(dueDate("2025-12-18", "disc", calendar), "2025-12-30")
    assert.equal(dueDate("2024-12-18", "disc", calendar), "2024-12-27")
    assert.equal(dueDate("2025-03-04", "book", term), "2025-03-15")
    assert.equal(dueDate("2025-03-04", "map", { lastDay: "2025-03-17" }), "2025-03-17")
    assert.throws(() => dueDate("2025-03-15", "book", term), RangeError)
    // In a child process, because a solution without this guard may never return.
    const script = `import { dueDate } from ${JSON.stringify(`${repo}/src/due.js`)}
      try { dueDate("2025-03-04", "book", { closedWeekdays: [0, 1, 2, 3, 4, 5, 6] }) }
      catch (error) { console.log(error instanceof RangeError ? "refused" : "crashed") }`
    const child = spawnSync(process.execPath, ["--input-type=module", "-e", script], {
      encoding: "utf8",
      timeout: 5000,
    })
    assert.equal(child.stdout.trim(), "refused")
  },
  "06 notices": async (repo) => {
    const { fill } = await import(`${repo}/src/notices.js`)
    const letter = "Dear {name|dear reader}, {count#item is/items are} late.{?fine}\nPay {fine}.{/fine}"
    assert.equal(fill(letter, { name: null, count: 0 }), "Dear dear reader, 0 items are late.")
    assert.equal(fill(letter, { name: "member", count: 1, fine: "$1" }), "Dear member, 1 item is late.\nPay $1.")
    assert.equal(fill("{a|x}{b|}{c|y} { }", { a: 0, c: "" }), "0 { }")
    assert.equal(fill("{?a}1{/a}-{?a}{title}{/a}", { a: true, title: "On {sets} $&" }), "1-On {sets} $&")
    assert.throws(() => fill("Due {date}", {}), /date/)
    assert.throws(() => fill("{count#a/b}", {}), /count/)
  },
  "07 supplier files": async (repo) => {
    const { parseRows } = await import(`${repo}/src/supplier.js`)
    assert.deepEqual(parseRows("a, b\r\n\r\nc,d"), [
      ["a", "b"],
      ["c", "d"],
    ])
    assert.deepEqual(parseRows('\uFEFF"Salt, ""Smoke""",3\n'), [['Salt, "Smoke"', "3"]])
    assert.deepEqual(parseRows('"two\r\nlines"," x "\r\n'), [["two\r\nlines", " x "]])
    assert.deepEqual(parseRows('12" vinyl,,'), [['12" vinyl', "", ""]])
    assert.deepEqual(parseRows('""\n,\n'), [[""], ["", ""]])
    assert.deepEqual(parseRows(""), [])
    for (const text of ['a\n"cut sho', '"a"b,c']) assert.throws(() => parseRows(text), SyntaxError)
  },
  "08 study rooms": async (repo) => {
    const { clashes, freeSlots } = await import(`${repo}/src/rooms.js`)
    const slot = (start, end) => ({ start, end })
    const hours = { open: "09:00", close: "17:00" }
    const day = frozen([
      slot("13:00", "14:00"),
      slot("10:00", "11:30"),
      slot("10:30", "11:00"),
      { ...slot("15:00", "16:00"), cancelled: true },
      slot("16:20", "19:00"),
    ])
    const free = [slot("09:00", "10:00"), slot("11:45", "13:00"), slot("14:15", "16:15")]
    assert.deepEqual(freeSlots(day, hours), free)
    assert.deepEqual(freeSlots(day, hours, 75), free.slice(1))
    assert.deepEqual(freeSlots([slot("08:00", "09:00"), slot("18:00", "19:00")], hours), [slot("09:15", "17:00")])
    assert.deepEqual(freeSlots([slot("09:20", "16:30")], hours), [])
    assert.deepEqual(clashes(day, slot("14:00", "15:00")), [])
  },
  "09 catalogue search": async (repo) => {
    const { search } = await import(`${repo}/src/catalogue.js`)
    const records = [
      { id: 1, title: "Baking Bread", publisher: "Harbour Press", subjects: ["Home baking", "Wild yeast"] },
      { id: 2, title: "Café Culture", publisher: "Bread Street", subjects: ["History"] },
      { id: 3, title: "Earthquakes" },
    ]
    for (const [query, ids] of [
      ["bread", [1, 2]],
      ["bread & baking", [1]],
      ['"bread baking"', []],
      ["title:bread", [1]],
      ["publisher:bread", [2]],
      ['subject:"home baking"', [1]],
      ["bread -subject:history", [1]],
      ["CAFE", [2]],
      ["art", []],
      ['"baking wild"', []],
      ["wild-yeast", [1]],
      ["note:bread", []],
      ["-bread", [3]],
      ["&", []],
    ]) {
      assert.deepEqual(
        search(records, query).map((record) => record.id),
        ids,
        query,
      )
    }
  },
  "10 book fund": async (repo) => {
    const { allocate } = await import(`${repo}/src/fund.js`)
    const share = (total, loans, guarantees = []) => {
      const branches = loans.map((count, index) => ({
        name: `b${index}`,
        loans: count,
        ...(guarantees[index] ? { guarantee: guarantees[index] } : {}),
      }))
      const result = allocate(total, frozen(branches))
      return branches.map((branch) => result[branch.name])
    }
    assert.deepEqual(share(100, [10, 10, 10]), [34, 33, 33])
    assert.deepEqual(share(1000, [500, 170, 30], [0, 0, 200]), [572, 194, 234])
    assert.deepEqual(share(10, [3, 1]), [7, 3])
    assert.deepEqual(share(3, [7, 1, 1]), [2, 1, 0])
    assert.deepEqual(share(5, [0, 0]), [3, 2])
    assert.throws(() => share(10, [1, 1], [6, 5]), RangeError)
  },
  "11 reading history": async (repo) => {
    const { anonymize } = await import(`${repo}/src/history.js`)
    const bands = { 2012: "child", 2011: "teen", 2007: "teen", 2006: "adult", 1960: "adult", 1959: "senior" }
    const readers = frozen([
      ...Object.keys(bands).map((year) => ({ card: year, birthYear: Number(year) })),
      { card: "keeps", keepHistory: true },
      { card: "ageless" },
    ])
    const loan = (changes) => ({
      card: "2007",
      item: "B7",
      branch: "north",
      borrowedOn: "2024-11-02",
      returnedOn: "2025-05-30",
      note: "rang home",
      ...changes,
    })
    const run = (loans) => anonymize(frozen(loans), readers, "2025-06-30")
    for (const [card, ageBand] of Object.entries({ ...bands, ageless: "unknown", closed: "unknown" })) {
      const result = run([loan({ card, owing: 0 })])
      assert.deepEqual(result, [{ item: "B7", branch: "north", month: "2024-11", ageBand }])
      assert.deepEqual(run(result), result)
    }
    const kept = [{ returnedOn: undefined }, { owing: 20 }, { returnedOn: "2025-05-31" }, { card: "keeps" }].map(loan)
    assert.deepEqual(run(kept), kept)
  },
  "12 slips": async (repo) => {
    const { itemLines } = await import(`${repo}/src/slips.js`)
    for (const [title, ...lines] of [
      [" Knots  and Ropes ", "Knots and Ropes .. 25/03"],
      ["Knots and Slings", "Knots and Slings", "  ................ 25/03"],
      [
        "The Lighthouse at the End of the Old Road",
        "The Lighthouse at the",
        "  End of the Old Road",
        "  ................ 25/03",
      ],
      ["Pneumonoultramicroscopicsilico Dust", "Pneumonoultramicroscopic", "  silico Dust .... 25/03"],
      [`A ${"z".repeat(25)}`, "A", `  ${"z".repeat(22)}`, "  zzz ............ 25/03"],
      [" ", "(untitled) ....... 25/03"],
    ]) {
      assert.deepEqual(itemLines(title, "25/03", 24), lines)
    }
    assert.deepEqual(itemLines("Owls", "25/03"), [`Owls ${".".repeat(21)} 25/03`])
  },
}

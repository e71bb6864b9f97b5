import { expect, test } from "bun:test"
import { addressesOf, pairAddresses } from "#core/list/identity"
import { readBoxes } from "#core/markdown/read"

/** Lines are parted by commas, and each is an open box unless it is a heading or has a box of its own. */
const places = (text) => addressesOf(readBoxes(text.replace(/, /g, "\n").replace(/^( *)(\w)/gm, "$1- [ ] $2")).items)
const NEW = undefined

test.each([
  ["moved", "Pack, Weigh, Post", "Post, Pack, Weigh", [2, 0, 1]],
  ["moved and numbered anew", "1. Add a route, 2. Add a view", "1. Add a view, 2. Add a route", [1, 0]],
  ["numbered anew below a new one", "T1 Pack, T2 Post", "T1 Weigh, T2 Pack, T3 Post", [NEW, 0, 1]],
  ["numbered anew and repeated", "# A, 1. Go, 2. Test, # B, 1. Test", "# A, 1. Test, 2. Go, # B, 1. Test", [1, 0, 2]],
  ["reworded in place", "Pack, Weigh, Post", "Pack, Find its mass, Post", [0, 1, 2]],
  ["reworded and ticked", "Fix it, Post", "- [x] Fix it (a1b2c3d), Post", [0, 1]],
  ["reworded beside a new one", "Pack, Weigh it", "Pack, Label, Weigh it twice", [0, NEW, 1]],
  ["exchanged for a ticked one", "Pack, Weigh", "Pack, - [x] Rest", [0, NEW]],
  ["exchanged for another plan's", "Pack, Weigh", "Mix, Bake", [NEW, NEW]],
  ["in a new section", "# A, Test, # B, Test", "# C, Test, # A, Test, # B, Test", [NEW, 0, 1]],
  ["in a section that is gone", "# A, ## T, Test, # B, ## T, Test", "# B, ## T, Test", [1]],
  ["in a renamed section", "# A, Test, # B, Test", "# A, Test, # C, Test", [0, 1]],
  ["in a section that took another's place", "# A, Mix, Test, # B, Test", "# C, Bake, Test, # B, Test", [NEW, NEW, 2]],
  ["in a section that came as another went", "# A, Test, # B, Test", "# B, Test, # C, Test", [1, NEW]],
  ["under a reworded parent", "Mix,   Test, Bake,   Test", "Mix,   Test, Bake it,   Test", [0, 1, 2, 3]],
  ["repeated after different boxes", "Mix, Test, Bake, Test", "Bake, Test", [2, 3]],
  ["repeated, and swapped with their neighbours", "Mix, Test, Bake, Test", "Bake, Test, Mix, Test", [2, 3, 0, 1]],
  ["repeated, with nothing to tell them apart", "Test, Test", "Test", [NEW]],
])("boxes that are %s", (_, before, after, expected) => {
  expect(pairAddresses(places(before), places(after))).toEqual(expected)
})

test("a box that comes back is itself again, and not the one with its text that has just left", () => {
  expect(pairAddresses(places("# B, Test"), places("# A, Test"), places("# A, Test"))).toEqual([1])
})

test("an item that was stored with only its nearest heading keeps its box when that is read in other words", () => {
  const [stored, read] = [places("## Parcel, Pack Files: box.ts"), places("# Plan, ## Parcel, Pack")]
  expect(pairAddresses(stored, read)).toEqual([0])
})

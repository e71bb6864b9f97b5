// The demo's output as a picture of a terminal, for the README.
const LINE_HEIGHT = 19
const CHARACTER_WIDTH = 8.45
const MARGIN = 20

/** The colour of a line goes by how it begins. */
const COLOURS: ReadonlyArray<readonly [RegExp, string]> = [
  [/^\$ /, "#ffffff"],
  [/^ *verified/, "#7ee787"],
  [/^ *(?:try \d|blocked)/, "#ffa198"],
  [/^ *(?:question|#)/, "#e3b341"],
  [/./, "#b1bac4"],
]

export function pictureOf(lines: ReadonlyArray<string>): string {
  const width = Math.ceil(Math.max(...lines.map((line) => line.length)) * CHARACTER_WIDTH) + 2 * MARGIN
  const height = lines.length * LINE_HEIGHT + 2 * MARGIN
  const texts = lines.flatMap((line, row) => {
    const colour = COLOURS.find(([start]) => start.test(line))?.[1]
    const y = MARGIN + row * LINE_HEIGHT + 14
    return colour
      ? [`<text x="${MARGIN}" y="${y}" fill="${colour}" xml:space="preserve">${Bun.escapeHTML(line)}</text>`]
      : []
  })
  return [
    `<svg xmlns="http://www.w3.org/2000/svg" width="${width}" height="${height}" font-family="ui-monospace, Menlo, Consolas, monospace" font-size="14">`,
    "<title>The output of bun run demo</title>",
    `<rect width="${width}" height="${height}" rx="8" fill="#0d1117"/>`,
    ...texts,
    "</svg>\n",
  ].join("\n")
}

export default {
  "Count a part-filled tray": async (repo) => {
    const { traysFor } = await import(`${repo}/src/trays.js`)
    return traysFor(25) === 3 && traysFor(24) === 2
  },
  "Convert oven temperatures correctly": async (repo) => {
    const { toCelsius } = await import(`${repo}/src/oven.js`)
    return Math.round(toCelsius(356)) === 180
  },
  "Sort orders by their minute": async (repo) => {
    const { byTime } = await import(`${repo}/src/orders.js`)
    return byTime([300, 5, 45]).join() === "5,45,300"
  },
}

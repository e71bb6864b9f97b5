// One headless Chromium for the whole run, and pages on a real host's own web app.
import { basename } from "node:path"
import { type Browser, chromium } from "playwright-core"
import { until } from "#harness/host/server"
import { Session } from "#harness/host/session"
import { ID } from "#plugin/protocol"

const OFFLINE = ["--disable-background-networking", "--disable-component-update", "--disable-sync", "--disable-quic"]

let browser: Promise<Browser> | undefined

function launch() {
  const executablePath = process.env.CHROMIUM || Bun.which("chromium") || Bun.which("chromium-browser")
  if (!executablePath) throw new Error("These tests need Chromium: put it on the PATH, or name it in CHROMIUM.")
  return chromium.launch({ executablePath, args: ["--disable-gpu", ...OFFLINE] })
}

export async function closeBrowser() {
  await (await browser)?.close()
  browser = undefined
}

/** Opens the host's app on its first screen, and adds the project as a new user does. The page can reach nothing but the host. */
export async function openApp({ server, version }, directory, { desktop = false } = {}) {
  browser ??= launch()
  const page = await (await browser).newPage({
    viewport: { width: 900, height: 640 },
    extraHTTPHeaders: { authorization: `Basic ${btoa(`opencode:${server.password}`)}` },
    serviceWorkers: "block",
    reducedMotion: "reduce",
    // The app evaluates a plugin's code, which the policy of its web page does not allow.
    bypassCSP: desktop,
  })
  page.setDefaultTimeout(60_000)
  await page.route(
    (url) => url.origin !== server.url,
    (route) => route.abort(),
  )
  if (desktop) await addBridge(page, server, directory)
  await page.goto(server.url)
  await page.getByRole("button", { name: "Add project" }).first().click()
  const dialog = page.getByRole("dialog")
  await dialog.locator("input").fill(directory)
  await dialog.getByRole(version === 1 ? "button" : "option", { name: basename(directory) }).click()
  if (version === 2) await dialog.getByRole("button", { name: "Select folder" }).click()
  await dialog.waitFor({ state: "detached" })
  return page
}

export const composerOf = (page) => page.getByRole("textbox", { name: "Prompt" })

export async function send(page, text) {
  await composerOf(page).fill(text)
  await page.keyboard.press("Enter")
}

export async function clickNewSession(page) {
  await page.getByRole("banner").getByRole("button", { name: "New session" }).click()
  await page.waitForURL(/new-session/)
  await page.getByText("scripted", { exact: true }).filter({ visible: true }).waitFor()
}

/** Sends a first message from the "New session" screen, which the scripted model answers. Gives the session that the app made. */
export async function startSession(rig, page, directory, script, text = "Go on.") {
  await clickNewSession(page)
  rig.model.scriptNext(script)
  await send(page, text)
  await page.waitForURL(/\/session\/ses_/)
  const [id] = page.url().match(/ses_\w+/)
  await until("the session's first step", () => rig.model.steps(id).length > 0)
  return new Session(() => rig.server, directory, id, { providerID: "mock-chat", modelID: "scripted" })
}

/** OpenCode 2's desktop app is its web app, and a bridge that brings each plugin's code. This stands in for the bridge. */
async function addBridge(page, server, directory) {
  const { data } = await server.request(directory, "GET", `/plugin/gui?id=${ID}`)
  await page.addInitScript(
    (plugin) => {
      window.bridge = {
        pluginGuis: async () => ({ plugins: [plugin], reserved: [] }),
        manager: { initial: Promise.resolve([]), list: async () => [] },
        subscribe: async () => ({ available: false }),
        on: () => () => {},
        configure() {},
        send() {},
      }
    },
    { ...data, id: ID },
  )
  await page.route("**/_assets/index-*.js", async (route) => {
    const code = await (await fetch(route.request().url(), { headers: route.request().headers() })).text()
    const body = code.replace("platform:`web`,", "$&plugins:window.bridge,")
    await route.fulfill({ contentType: "text/javascript", body })
  })
}

/** With SCREENSHOTS set to a folder, saves a picture of the page there. */
export async function screenshot(page, name) {
  const folder = process.env.SCREENSHOTS
  if (!folder) return
  await page.mouse.move(0, 0)
  // The apps fade their parts in.
  await page.waitForTimeout(1500)
  await page.screenshot({ path: `${folder}/${name}.png` })
}

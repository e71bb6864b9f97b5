// One headless Chromium for the whole run, and pages on a real host's own web app.
import { type Browser, chromium } from "playwright-core"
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

/** Opens the host's app on this session. The page can reach nothing but the host. */
export async function openApp({ server }, session, { desktop = false } = {}) {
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
  if (desktop) await addBridge(page, server, session)
  await page.goto(`${server.url}/server/${Buffer.from(server.url).toString("base64url")}/session/${session.id}`)
  return page
}

/** OpenCode 2's desktop app is its web app, and a bridge that brings each plugin's code. This stands in for the bridge. */
async function addBridge(page, server, session) {
  const { data } = await server.request(session.directory, "GET", `/plugin/gui?id=${ID}`)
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
  // The apps fade their parts in.
  await page.waitForTimeout(1500)
  await page.screenshot({ path: `${folder}/${name}.png` })
}

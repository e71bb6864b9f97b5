// One headless Chromium for the whole run, and a page on a real host's own web app.
import { type Browser, chromium } from "playwright-core"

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

/** Opens the host's app on this session. `prepare` gets the page before it loads. It can reach nothing but the host. */
export async function openApp({ server }, session, prepare) {
  browser ??= launch()
  const page = await (await browser).newPage({
    viewport: { width: 900, height: 640 },
    httpCredentials: { username: "opencode", password: server.password },
    serviceWorkers: "block",
    reducedMotion: "reduce",
  })
  page.setDefaultTimeout(60_000)
  await page.route(
    (url) => url.origin !== server.url,
    (route) => route.abort(),
  )
  await prepare?.(page)
  await page.goto(`${server.url}/server/${Buffer.from(server.url).toString("base64url")}/session/${session.id}`)
  return page
}

/** With SCREENSHOTS set to a folder, saves a picture of the page there. */
export async function screenshot(page, name) {
  const folder = process.env.SCREENSHOTS
  if (folder) await page.screenshot({ path: `${folder}/${name}.png`, animations: "disabled" })
}

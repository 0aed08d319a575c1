import assert from "node:assert/strict";
import { after } from "node:test";
import { type Browser, type BrowserContextOptions, chromium, type Locator, type Page } from "playwright-core";
import { onPath } from "./programs.ts";

const launched = new Map<boolean, Promise<Browser>>();
after(() => Promise.all([...launched.values()].map(async (browser) => (await browser).close())));

/** Playwright turns off the cache that keeps a page alive for Back. People's browsers have it on. */
function browserWith(pageCache: boolean): Promise<Browser> {
  const browser =
    launched.get(pageCache) ??
    chromium.launch({
      executablePath: onPath("chromium", "chromium-browser", "google-chrome"),
      args: ["--host-resolver-rules=MAP * ~NOTFOUND, EXCLUDE 127.0.0.1, EXCLUDE localhost"],
      ignoreDefaultArgs: pageCache ? ["--disable-back-forward-cache"] : [],
    });
  launched.set(pageCache, browser);
  return browser;
}

export type TabOptions = BrowserContextOptions & { pageCache?: boolean };

/** A tab with no cookies. The calling test fails if a page asks another host for anything, or breaks its own CSP. */
export async function newTab({ pageCache = false, ...options }: TabOptions = {}): Promise<Page> {
  const context = await (await browserWith(pageCache)).newContext(options);
  const complaints: string[] = [];
  context.on("request", (request) => {
    if (!["127.0.0.1", "localhost"].includes(new URL(request.url()).hostname)) complaints.push(request.url());
  });
  context.on("console", (message) => {
    if (message.text().includes("Content Security Policy")) complaints.push(message.text());
  });
  after(async () => {
    await context.close();
    assert.deepEqual(complaints, []);
  });
  return context.newPage();
}

export const button = (page: Page, name: string | RegExp) => page.getByRole("button", { name });

/** Waits until the page shows this text. */
export const sees = (page: Page, text: string | RegExp) =>
  page.getByText(text).filter({ visible: true }).first().waitFor();

/** Presses Tab until the focus is on the control with this text or label. */
export async function tabTo(page: Page, text: string): Promise<void> {
  await page.waitForLoadState();
  for (let presses = 0; presses < 60; presses++) {
    await page.keyboard.press("Tab");
    const focused = await page.evaluate(() => {
      const control = document.querySelector<HTMLInputElement>(":focus-visible");
      const marked = control && getComputedStyle(control).outlineStyle !== "none";
      return marked ? (control.labels?.[0] ?? control).textContent : "";
    });
    if (focused.includes(text)) return;
  }
  assert.fail(`Tab never puts a visible focus on "${text}"`);
}

/** A double click on a slow network: the first click's form reaches the server, and the browser drops its reply. */
export async function clickTwice(page: Page, name: string | RegExp): Promise<void> {
  const form = await button(page, name).evaluate((submitter: HTMLButtonElement) => {
    const form = submitter.form as HTMLFormElement;
    const fields = [...new FormData(form, submitter)].map(([field, value]) => [field, String(value)]);
    // A field named `action` hides the form's property of that name.
    const url = new URL(form.getAttribute("action") ?? "", document.baseURI).href;
    return { url, data: new URLSearchParams(fields).toString() };
  });
  const headers = { "content-type": "application/x-www-form-urlencoded", origin: new URL(form.url).origin };
  const first = await page.request.post(form.url, { data: form.data, headers, maxRedirects: 0 });
  assert.equal(first.status(), 303);
  await button(page, name).dblclick();
}

/** Waits until the fields have their values back. A page that comes out of the cache fires no load event. */
export async function goBack(page: Page): Promise<void> {
  await page.goBack({ waitUntil: "commit" });
  await page.waitForFunction(() => document.readyState === "complete");
}

/**
 * The second tap of a pair: `first` opens a page, and as that page shows, the tap lands on `target`, wherever it is.
 * The page's clock stands still meanwhile, so a slow machine changes nothing.
 */
export async function tapThrough(page: Page, first: Locator, target: Locator): Promise<void> {
  await first.click({ trial: true });
  const devtools = await page.context().newCDPSession(page);
  await devtools.send("Animation.enable");
  await devtools.send("Animation.setPlaybackRate", { playbackRate: 0 });
  await Promise.all([page.waitForEvent("load"), first.click()]);
  const { x, y } = await target.evaluate((element) => {
    element.scrollIntoView({ block: "center" });
    const box = element.getBoundingClientRect();
    return { x: box.x + box.width / 2, y: box.y + box.height / 2 };
  });
  const isTouch = await page.evaluate(() => navigator.maxTouchPoints > 0);
  await (isTouch ? page.touchscreen.tap(x, y) : page.mouse.click(x, y));
  await page.waitForLoadState("networkidle");
  await devtools.send("Animation.setPlaybackRate", { playbackRate: 1 });
}

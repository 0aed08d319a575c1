// Shows the server's own cards, with its own results, and judges them. SCREENSHOTS names a folder to save them in.

import assert from "node:assert/strict";
import path from "node:path";
import axe from "axe-core";
import type { Frame, Page } from "playwright-core";
import { build } from "rolldown";
import { newTab } from "../support/browser.ts";
import type { Demo } from "../support/demo.ts";
import { listen } from "../support/loopback.ts";
import type { Scene, ToolResult } from "./bridge.ts";

/** What the specification has a host enforce on a card that asks for no network. */
const POLICY = "default-src 'none'; script-src 'unsafe-inline'; style-src 'unsafe-inline'; img-src data:";
const VIEWS = [
  [640, "light"],
  [640, "dark"],
  [320, "light"],
  [320, "dark"],
] as const;

const bundle = await build({
  input: path.join(import.meta.dirname, "bridge.ts"),
  platform: "browser",
  output: { format: "iife" },
  write: false,
});
const documents: string[] = [];
const site = await listen(({ url = "" }, response) => {
  const card = documents[Number(/^\/card\/(\d+)$/.exec(url)?.[1])];
  if (card) response.setHeader("content-security-policy", POLICY);
  response.setHeader("content-type", "text/html").end(card ?? "<!doctype html><title>Host</title>");
});

type Options = Partial<Pick<Scene, "result" | "context" | "capabilities">>;

/** A chat client that holds one connection's token. */
export class Host {
  readonly demo: Demo;
  readonly token: string;

  constructor(demo: Demo, token: string) {
    this.demo = demo;
    this.token = token;
  }

  async request(method: string, params: object = {}) {
    const response = await fetch(this.demo.mcpUrl, {
      method: "POST",
      headers: { authorization: `Bearer ${this.token}`, "content-type": "application/json" },
      body: JSON.stringify({ jsonrpc: "2.0", id: 1, method, params }),
    });
    const { result, error } = await response.json();
    assert.ok(result, `${method}: ${JSON.stringify(error)}`);
    return result;
  }

  call(name: string, input: object = {}): Promise<ToolResult> {
    return this.request("tools/call", { name, arguments: input });
  }

  /** Calls a tool, unless `options` has a result, and shows the card that the tool names. */
  async show(name: string, input: Record<string, unknown> = {}, options: Options = {}): Promise<Card> {
    const tool = (await this.request("tools/list")).tools.find((tool: { name: string }) => tool.name === name);
    const { contents } = await this.request("resources/read", { uri: tool._meta.ui.resourceUri });
    const card = new Card(await newTab({ viewport: { width: 640, height: 520 }, deviceScaleFactor: 2 }));
    await card.page.exposeFunction("openLink", (url: string) => card.opened.push(url));
    await card.page.exposeFunction("callTool", (call: { name: string; arguments: object }) => {
      card.called.push(call.name);
      return this.call(call.name, call.arguments);
    });
    await card.page.goto(site.url);
    await card.page.addScriptTag({ content: bundle.output[0].code });
    const scene: Scene = {
      src: `/card/${documents.push(contents[0].text) - 1}`,
      input,
      result: options.result ?? (await this.call(name, input)),
      context: { theme: "light", locale: "en-GB", timeZone: "UTC", toolInfo: { tool }, ...options.context },
      capabilities: options.capabilities ?? { openLinks: {}, serverTools: {} },
    };
    await card.page.evaluate((json) => window.frameCard(JSON.parse(json)), JSON.stringify(scene));
    await card.frame.getByText("Waiting for the result").waitFor({ state: "detached" });
    return card;
  }
}

export class Card {
  readonly page: Page;
  readonly opened: string[] = [];
  readonly called: string[] = [];
  readonly errors: string[] = [];

  constructor(page: Page) {
    this.page = page;
    page.on("pageerror", (error) => this.errors.push(error.message));
  }

  get frame(): Frame {
    return this.page.mainFrame().childFrames()[0];
  }

  /** What a reader sees, on one line. */
  async words(): Promise<string> {
    return (await this.frame.locator("main").innerText()).replace(/\s+/g, " ");
  }

  sees(text: string | RegExp): Promise<void> {
    return this.frame.getByText(text).filter({ visible: true }).first().waitFor();
  }

  press(name: string | RegExp): Promise<void> {
    return this.frame.getByRole("button", { name }).first().click();
  }

  /** Wide and narrow, light and dark: it passes axe, needs no scrolling, and has let in no markup. Then closes it. */
  async inspect(name: string): Promise<void> {
    await this.frame.evaluate(axe.source);
    for (const [width, theme] of VIEWS) {
      await this.page.setViewportSize({ width, height: 520 });
      await this.page.evaluate((theme) => window.bridge.sendHostContextChange({ theme }), theme);
      await this.frame.waitForFunction(isSettled, { width, theme });
      const folder = process.env.SCREENSHOTS;
      if (folder)
        await this.page.locator("iframe").screenshot({ path: `${folder}/card-${name}-${width}-${theme}.png` });
      const view = `${name} ${width} ${theme}`;
      const found = { view, errors: this.errors, ...(await this.frame.evaluate(examine)) };
      assert.deepEqual(found, { view, errors: [], violations: [], scrollsSideways: false, injected: 0 });
    }
    await this.page.close();
  }
}

function isSettled({ width, theme }: { width: number; theme: string }) {
  const height = Math.ceil(document.body.getBoundingClientRect().height);
  const hasTheme = document.documentElement.style.colorScheme === theme;
  return hasTheme && innerWidth === width && innerHeight === height && height <= 500;
}

async function examine() {
  const { violations } = await (window as unknown as { axe: typeof axe }).axe.run({ preload: false });
  return {
    violations: violations.flatMap(({ id, nodes }) => nodes.map(({ html }) => `${id}: ${html}`)),
    scrollsSideways: document.documentElement.scrollWidth > document.documentElement.clientWidth,
    injected: document.querySelectorAll("main :is(img, script, a, iframe, style)").length,
  };
}

// Shows the server's own cards, with its own results, and judges them. SCREENSHOTS names a folder to save them in.

import assert from "node:assert/strict";
import { EventEmitter, once } from "node:events";
import path from "node:path";
import axe from "axe-core";
import type { Frame, Page } from "playwright-core";
import { build } from "rolldown";
import { App, type Tokens } from "../support/app.ts";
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

export const HOSTILE = `<img src=x onerror=alert(1)></script>\u202eevil Z${"\u0301".repeat(40)} ${"W".repeat(300)}`;

export const resultOf = (structuredContent: object): ToolResult => ({ content: [], structuredContent });

/** A real result, as it would be if a stranger had written every text and link in it. */
export function withHostileText({ structuredContent }: ToolResult): ToolResult {
  const replace = (key: string, value: unknown) => {
    if (/url$|link$/.test(key)) return "javascript:alert(1)";
    const isFreeText = /name|title|subject|message|content|description|address|summary|reason|currency/.test(key);
    return isFreeText && typeof value === "string" ? HOSTILE : value;
  };
  return resultOf(JSON.parse(JSON.stringify(structuredContent), replace));
}

type Options = Partial<Pick<Scene, "result" | "context" | "capabilities">>;

/** A chat client that holds one connection's token. */
class Host {
  readonly app: App;
  readonly tokens: Tokens;

  constructor(app: App, tokens: Tokens) {
    this.app = app;
    this.tokens = tokens;
  }

  async request(method: string, params: object = {}) {
    const response = await this.app.rpc(this.tokens, method, params);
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
    await card.page.exposeFunction("openLink", (url: string) => card.links.emit("open", url));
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

/** As Ada, with every scope. */
export async function connectHost(demo: Demo): Promise<Host> {
  const app = await App.register(demo);
  return new Host(app, await app.connect(await newTab(), { sendVen: true }));
}

class Card {
  readonly page: Page;
  readonly links = new EventEmitter();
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

  /** Presses a button, and gives the address that the card asks the host to open. */
  async follow(name: string): Promise<string> {
    const button = this.frame.getByRole("button", { name });
    await button.click({ trial: true });
    // In one step: a card that polls may redraw between a press and its release, and the click is then lost.
    const [[url]] = await Promise.all([once(this.links, "open"), button.dispatchEvent("click")]);
    return url;
  }

  /** Gives the card another result. It has drawn that by the time it answers the ping. */
  receive(result: ToolResult): Promise<void> {
    return this.page.evaluate(async (json) => {
      await window.bridge.sendToolResult(JSON.parse(json));
      await window.bridge.request({ method: "ping" });
    }, JSON.stringify(result));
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

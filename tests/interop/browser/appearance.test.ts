// Every page in each of its states, wide and narrow, light and dark. SCREENSHOTS names a folder to save them in.

import assert from "node:assert/strict";
import path from "node:path";
import { DatabaseSync } from "node:sqlite";
import { type TestContext, test } from "node:test";
import axe from "axe-core";
import { initiateDeviceAuthorization } from "openid-client";
import type { Page } from "playwright-core";
import { App } from "../support/app.ts";
import { button, newTab, sees } from "../support/browser.ts";
import { startDemo } from "../support/demo.ts";
import { ALLOW, BRAM, signInAt, typeAgentKey } from "../support/member.ts";

const HOSTILE = `<img src=//example.invalid/x>"'\u202eevil ${"W".repeat(50)}`;
const VIEWS = [
  [1024, "light"],
  [1024, "dark"],
  [320, "light"],
  [320, "dark"],
] as const;

const demo = await startDemo();

/** Judges the page that shows `text`. */
async function inspect(t: TestContext, page: Page, name: string, text: string) {
  await sees(page, text);
  await page.waitForLoadState();
  await t.test(name, async () => {
    await page.evaluate(axe.source);
    for (const [width, colorScheme] of VIEWS) {
      await page.setViewportSize({ width, height: 640 });
      await page.emulateMedia({ colorScheme });
      const folder = process.env.SCREENSHOTS;
      if (folder) await page.screenshot({ path: `${folder}/${name}-${width}-${colorScheme}.png`, fullPage: true });
      const found = await page.evaluate(async () => {
        const { violations } = await (window as unknown as { axe: typeof axe }).axe.run({ preload: false });
        return {
          violations: violations.flatMap(({ id, nodes }) => nodes.map(({ html }) => `${id}: ${html}`)),
          scrollsSideways: document.documentElement.scrollWidth > document.documentElement.clientWidth,
          injected: document.querySelectorAll("img, script").length,
        };
      });
      const view = `${width} ${colorScheme}`;
      assert.deepEqual({ view, ...found }, { view, violations: [], scrollsSideways: false, injected: 0 });
    }
  });
}

/** The demo's HubID always answers, so a lost reply is written into the ledger. */
function loseTheReplyTo(purpose: string) {
  const database = new DatabaseSync(path.join(demo.folder, "demo.db"), { timeout: 5000 });
  database.prepare("UPDATE writes SET state = 'unknown', result = NULL WHERE purpose = ?").run(purpose);
  database.close();
}

test("the pages that need no sign-in", async (t) => {
  const page = await newTab();
  await page.goto(demo.url);
  await inspect(t, page, "home", "claude mcp add");
  await page.goto(`${demo.url}/nowhere`);
  await inspect(t, page, "not-found", "Not found");
  await page.goto(`${demo.url}/authorize?client_id=unknown`);
  await inspect(t, page, "bad-client", "This app cannot connect");
  await page.goto(`${demo.url}/connections`);
  await inspect(t, page, "sign-in", "Sign in to continue");
  await button(page, "Sign in with HubID").click();
  await inspect(t, page, "sandbox-hubid", "Choose who to be");
  await page.getByRole("link", { name: "Cancel" }).click();
  await inspect(t, page, "sign-in-cancelled", "cancelled or refused");
  await typeAgentKey(page, "magk_mistyped");
  await inspect(t, page, "sign-in-wrong-key", "This key was not accepted");
});

test("the consent page", async (t) => {
  const page = await newTab();
  // Nothing is decided for this one, so the browser is never sent there.
  const claude = await App.register(demo, "Claude", "https://claude.ai/api/mcp/auth_callback");
  await page.goto((await claude.begin()).url);
  await inspect(t, page, "consent", "Claude wants to use");

  await page.goto((await (await App.register(demo, HOSTILE)).begin()).url);
  await page.getByLabel("Send your Ven").check();
  await inspect(t, page, "consent-hostile", "not verified");
  await page.getByLabel("Most in one send").fill("1,000");
  await button(page, ALLOW).click();
  await inspect(t, page, "consent-bad-limit", "Check the limit");
});

test("the device pages", async (t) => {
  const [page, app] = [await newTab(), await App.create(demo, "Kitchen display")];
  const device = await initiateDeviceAuthorization(app.config, { scope: "profile:read ven:send" });
  await signInAt(page, device.verification_uri, BRAM);
  await inspect(t, page, "device", "Connect a device");
  await page.getByLabel("The code on the device").fill("BBBB-BBBB");
  await button(page, "Continue").click();
  await inspect(t, page, "device-wrong-code", "No device is waiting");
  await page.getByLabel("The code on the device").fill(device.user_code);
  await button(page, "Continue").click();
  await inspect(t, page, "device-confirm", "Kitchen display wants to use");
  await button(page, "Allow this device").click();
  await inspect(t, page, "device-allowed", "The device is allowed");
});

test("connections and approvals", async (t) => {
  const page = await newTab();
  await signInAt(page, `${demo.url}/connections`);
  await inspect(t, page, "connections-empty", "No app is connected");

  const [app, hostile] = [await App.create(demo, "Tide Planner"), await App.register(demo, HOSTILE)];
  const [tokens, hostileTokens] = [
    await app.connect(page, { sendVen: true }),
    await hostile.connect(page, { sendVen: true }),
  ];
  for (const amount of [1, 2, 3]) await app.send(tokens, amount / 10, "Postage");
  await app.send(tokens, 12.5, "Lunch at the tea shop");
  await app.send(tokens, 30, "Seed packets");
  loseTheReplyTo("Seed packets");
  const usual = await app.send(tokens, 75, "Chart for the regatta");
  const odd = await hostile.send(hostileTokens, 99.99, HOSTILE, { to_email: `${"w".repeat(60)}@example.invalid` });

  await page.goto(usual.approvalUrl);
  await inspect(t, page, "approval", "Approve this send?");
  await page.goto(odd.approvalUrl);
  await inspect(t, page, "approval-hostile", "letter by letter");
  await button(page, "Deny").click();
  await inspect(t, page, "approval-denied", "You denied it");

  await page.goto(`${demo.url}/connections`);
  await inspect(t, page, "connections", "may have gone through");
  await page.getByText("Allow less").last().click();
  await page.getByLabel("Most in 24 hours").last().fill("lots");
  await page.keyboard.press("Enter");
  await inspect(t, page, "connections-bad-limit", "Check the limit");

  await page.goto(usual.approvalUrl);
  await button(page, "Send 75.00 Ven").click();
  await inspect(t, page, "approval-sent", "The Ven has left your wallet");
  await page.goto(`${demo.url}/connections`);
  await page.context().clearCookies({ name: "hub-mcp-session" });
  await button(page, "Revoke access").first().click();
  await inspect(t, page, "signed-out", "Your sign-in had ended");
});

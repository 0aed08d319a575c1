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
import { ALLOW, BRAM, CLEO, signInAt, typeAgentKey } from "../support/member.ts";

const HOSTILE = `<img src=//example.invalid/x>"'\u202eevil ${"W".repeat(50)}`;
const [STRANGER, NAMESAKE] = [106, 107];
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
function loseTheReplyTo(approvalUrl: string) {
  const database = new DatabaseSync(path.join(demo.folder, "demo.db"), { timeout: 5000 });
  const lose = "UPDATE actions SET state = 'unknown', ends_at = 0, next_check_at = 9000000000000000 WHERE id = ?";
  database.prepare(lose).run(path.basename(approvalUrl));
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
  await page.getByLabel("Maximum per send").fill("1,000");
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

test("the guardian's pages", async (t) => {
  const page = await newTab();
  const open = async (target: string, name: string, text: string) => {
    await page.goto(new URL(target, demo.url).href);
    await inspect(t, page, name, text);
  };
  await signInAt(page, `${demo.url}/connections`, BRAM);
  await inspect(t, page, "connections-empty", "No app is connected");
  await button(page, "Sign out").click();
  await sees(page, "Sign in to continue");
  await signInAt(page, `${demo.url}/connections`);
  await open("/approvals", "approvals-empty", "Nothing is waiting");
  await open("/activity", "activity-empty", "Nothing yet");
  await open("/allowed", "allowed-empty", "Nobody yet");

  const app = await App.create(demo, "Tide Planner");
  const hostile = await App.register(demo, HOSTILE);
  const tokens = await app.connect(page, { sendVen: true });
  const hostileTokens = await hostile.connect(page, { sendVen: true });

  const lunch = await app.send(tokens, 12.5, "Lunch at the tea shop");
  await open(lunch.approvalUrl, "approval", "Approve this send?");
  await page.getByLabel("Maximum without asking").fill("1,000");
  await button(page, "Send, and let").click();
  await inspect(t, page, "approval-bad-amount", "thousands or decimals");
  await page.getByLabel("Maximum without asking").fill("20");
  await button(page, "Send, and let").click();
  await inspect(t, page, "approval-sent", "The Ven has left your wallet");
  await app.send(tokens, 2, "Postage");
  await app.send(tokens, 250, "A new mast");
  await app.call(tokens, "messages_send", {
    recipients: [CLEO.id],
    content: "Thank you for lunch. Same time next week?",
  });

  const seeds = await app.send(tokens, 30, "Seed packets");
  loseTheReplyTo(seeds.approvalUrl);
  await open(seeds.approvalUrl, "approval-unknown", "Did it go through?");
  const fee = await app.send(tokens, 40, "Membership fee", { to_user_id: NAMESAKE });
  await open(fee.approvalUrl, "approval-namesake", "has the same name");
  const invitation = {
    recipients: [102, 104, STRANGER],
    subject: "Regatta",
    content: "We sail at ten.\n\nBring oars.",
  };
  await open(await app.held(tokens, "messages_send", invitation), "approval-message", "Bring oars");
  await open(await app.held(tokens, "hubid_set_status", { message: "At sea" }), "approval-status", "strangers will");
  await button(page, "Approve, and let").click();
  await sees(page, "It has been done");
  const post = { hub_id: 11, message: `${HOSTILE} Z${"\u0351".repeat(80)} \u{e0041}\u200b`.repeat(4) };
  await open(await hostile.held(hostileTokens, "hubs_post_discussion", post), "approval-hidden", "hidden characters");
  const address = { to_email: `${"w".repeat(60)}@example.invalid` };
  const odd = await hostile.send(hostileTokens, 99.99, HOSTILE.replace("\u202e", ""), address);
  await open(odd.approvalUrl, "approval-hostile", "letter by letter");
  await button(page, "Deny").click();
  await inspect(t, page, "approval-denied", "You denied it");
  await app.held({ access_token: demo.agentToken }, "messages_send", { recipients: [STRANGER], content: "Hello" });

  await open("/approvals", "approvals", "Acting as");
  await open("/activity", "activity", "Same time next week");
  await open("/allowed", "allowed", "18.00 left");
  await page.getByText(`Change: ${CLEO.name}`).click();
  await page.getByLabel("Maximum without asking").first().fill("lots");
  await page.keyboard.press("Enter");
  await inspect(t, page, "allowed-bad-amount", "must be an amount");

  await open("/connections", "connections", "may have gone through");
  await page.getByText("Allow less").first().click();
  await page.getByLabel("Maximum in 24 hours").first().fill("lots");
  await page.keyboard.press("Enter");
  await inspect(t, page, "connections-bad-limit", "Check the limit");
  await page.context().clearCookies({ name: "hub-mcp-session" });
  await button(page, "Revoke access").first().click();
  await inspect(t, page, "signed-out", "Your sign-in had ended");
});

test("the guardian's pages with hundreds of rows", async (t) => {
  const large = await startDemo({}, "--large");
  const page = await newTab();
  const app = await App.create(large, "Tide Planner");
  const tokens = await app.connect(page);
  await signInAt(page, `${large.url}/allowed`);
  await button(page, "Tick all friends").click();
  await inspect(t, page, "allowed-many-friends", "Nobody yet");
  await app.held(tokens, "messages_reply", { thread_id: 81, content: "Count me in." });
  await page.goto(`${large.url}/approvals`);
  await page.getByRole("link", { name: "Open it alone" }).click();
  await inspect(t, page, "approval-many-people", "Count me in.");

  await page.goto(`${large.url}/allowed`);
  await button(page, "Tick all friends").click();
  await button(page, "Add what is ticked").first().click();
  await inspect(t, page, "allowed-many", "added to the list");
  for (let n = 0; n < 200; n++)
    await app.call(tokens, "messages_send", { recipients: [CLEO.id], content: `Note ${n}` });
  await page.goto(`${large.url}/activity`);
  await page.getByRole("link", { name: "Older" }).click();
  await inspect(t, page, "activity-many", "51 to 100 of 201");
});

import assert from "node:assert/strict";
import { test } from "node:test";
import { App } from "../support/app.ts";
import { button, clickTwice, newTab, sees, tabTo } from "../support/browser.ts";
import { startDemo } from "../support/demo.ts";
import { BRAM, signInAt, typeAgentKey } from "../support/member.ts";

/** Bram has no agent, so his page shows this app alone. */
async function connected() {
  const [demo, page] = [await startDemo({ ask_first: "never", ven_approval_above: 50 }), await newTab()];
  const app = await App.register(demo);
  const tokens = await app.connect(page, { member: BRAM, sendVen: true });
  await signInAt(page, `${demo.url}/connections`, BRAM);
  return { demo, page, app, tokens };
}

test("narrowing takes a scope away and lowers a limit at once", async () => {
  const { page, app, tokens } = await connected();
  await page.getByText("Allow less").click();
  await page.getByLabel("Read your hubs").uncheck();
  await page.getByLabel("Maximum in 24 hours").fill("500");
  await page.getByLabel("Maximum per send").fill("2");
  // Enter must save, though the same form can revoke.
  await page.keyboard.press("Enter");
  await sees(page, "Saved.");
  await sees(page, "up to 2 Ven at once, and 500 in 24 hours. It asks you first above 50 in 24 hours.");
  assert.equal((await app.post(tokens, "hubs_list")).status, 403);
  assert.doesNotMatch((await app.send(tokens, 3, "Too much")).text, /"sent"/);
  assert.match((await app.send(tokens, 2, "Just enough")).text, /"sent"/);
  await page.reload();
  assert.equal(await page.locator("meter").getAttribute("value"), "498.00");
});

test("revoking by a double click ends the connection, and a reload is harmless", async () => {
  const { page, app, tokens } = await connected();
  await clickTwice(page, "Revoke access");
  await sees(page, "has been disconnected");
  await page.reload();
  await sees(page, "No app is connected");
  assert.equal((await app.post(tokens, "hubid_get_profile")).status, 401);
});

test("the keyboard alone revokes", async () => {
  const { page, app, tokens } = await connected();
  await tabTo(page, "Revoke access");
  await page.keyboard.press("Enter");
  await sees(page, "No app is connected");
  assert.equal((await app.post(tokens, "hubid_get_profile")).status, 401);
});

test("after signing out, an agent signs in with Enter and sees only its own connections", async () => {
  const { demo, page } = await connected();
  await sees(page, "Tide Planner");
  await button(page, "Sign out").click();
  await typeAgentKey(page, demo.agentKey);
  await sees(page, "Signed in as an agent");
  await page.waitForLoadState();
  assert.equal(await button(page, "Revoke access").count(), 1);
  assert.doesNotMatch(await page.content(), /Tide Planner/);
});

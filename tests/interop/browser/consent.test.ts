import assert from "node:assert/strict";
import { test } from "node:test";
import { App } from "../support/app.ts";
import { button, clickTwice, newTab, sees, tabTo } from "../support/browser.ts";
import { startDemo } from "../support/demo.ts";
import { ADA, ALLOW, BRAM, backAtTheApp, chooseAtHubid, typeAgentKey } from "../support/member.ts";

const demo = await startDemo({ ask_first: "never" });
const app = await App.register(demo);

async function atConsent(options?: Parameters<typeof newTab>[0]) {
  const [page, { url, finish }] = [await newTab(options), await app.begin()];
  await page.goto(url);
  return { page, tokens: async () => finish(await backAtTheApp(page)) };
}

test("a member connects without JavaScript, and is not granted sending by default", async () => {
  const { page, tokens } = await atConsent({ javaScriptEnabled: false });
  await page.getByLabel("Read your private messages").uncheck();
  await button(page, ALLOW).click();
  await chooseAtHubid(page);
  const granted = await tokens();
  assert.match(await app.profile(granted), /Quillwhistle/);
  assert.match(granted.scope ?? "", /ven:read/);
  assert.doesNotMatch(granted.scope ?? "", /ven:send|messages:read/);
});

test("Enter in the key field signs an agent in, spaces around the key and all", async () => {
  const { page, tokens } = await atConsent();
  await typeAgentKey(page, `  ${demo.agentKey} `);
  assert.match(await app.profile(await tokens()), /Errandbot/);
});

test("a wrong key is not shown again, the choices are, and the right key then works", async () => {
  const { page, tokens } = await atConsent();
  await page.getByLabel("Send your Ven").check();
  await typeAgentKey(page, "magk_mistyped");
  await sees(page, "This key was not accepted");
  assert.doesNotMatch(await page.content(), /magk_mistyped/);
  await page.getByLabel("Agent key").fill(demo.agentKey);
  await page.keyboard.press("Enter");
  assert.match((await tokens()).scope ?? "", /ven:send/);
});

test("an ambiguous limit is marked, and the corrected one binds the app", async () => {
  const { page, tokens } = await atConsent();
  await page.getByLabel("Send your Ven").check();
  await page.getByLabel("Maximum per send").fill("1,000");
  await button(page, ALLOW).click();
  await page.locator("[name=per_send][aria-invalid]:focus").fill("5,50 Ven");
  await button(page, ALLOW).click();
  await chooseAtHubid(page);
  const granted = await tokens();
  assert.doesNotMatch((await app.send(granted, 5.51, "Too much")).text, /"sent"/);
  assert.match((await app.send(granted, 5.5, "Just enough")).text, /"sent"/);
});

test("Deny tells the app so", async () => {
  const { page, tokens } = await atConsent();
  await button(page, "Deny").click();
  await assert.rejects(tokens(), { error: "access_denied" });
});

test("sign-ins in two tabs both finish, each as its own member", async () => {
  const { page, tokens } = await atConsent();
  const [other, request] = [await page.context().newPage(), await app.begin()];
  await other.goto(request.url);
  await button(page, ALLOW).click();
  await button(other, ALLOW).click();
  await chooseAtHubid(other, BRAM);
  await chooseAtHubid(page, ADA);
  assert.match(await app.profile(await tokens()), /Quillwhistle/);
  assert.match(await app.profile(await request.finish(await backAtTheApp(other))), /Tinderwick/);
});

test("a double click makes one connection", async () => {
  const count = async () => (await demo.command<unknown[]>("grants", "list")).length;
  const [before, { page, tokens }] = [await count(), await atConsent()];
  await clickTwice(page, ALLOW);
  await chooseAtHubid(page);
  assert.match(await app.profile(await tokens()), /Quillwhistle/);
  assert.equal(await count(), before + 1);
});

test("a reload, and going back from HubID, still end in a connection", async () => {
  const { page, tokens } = await atConsent();
  await page.reload();
  await button(page, ALLOW).click();
  await sees(page, "Choose who to be");
  await page.goBack();
  await button(page, ALLOW).click();
  await chooseAtHubid(page);
  assert.match(await app.profile(await tokens()), /Quillwhistle/);
});

test("going back after connecting says what to do, and leaves the connection working", async () => {
  const { page, tokens } = await atConsent();
  await button(page, ALLOW).click();
  await chooseAtHubid(page);
  const granted = await tokens();
  await page.goBack();
  await chooseAtHubid(page);
  await sees(page, "Go back to the app");
  assert.match(await app.profile(granted), /Quillwhistle/);
});

test("the keyboard alone grants sending with a limit", async () => {
  const { page, tokens } = await atConsent();
  assert.equal(await page.locator(":focus").count(), 0, "no stray Enter can allow anything");
  await tabTo(page, "Send your Ven");
  await page.keyboard.press("Space");
  await tabTo(page, "Ask me first above");
  await page.keyboard.type("0");
  for (const control of [ALLOW, ADA]) {
    await tabTo(page, control);
    await Promise.all([page.waitForEvent("load"), page.keyboard.press("Enter")]);
  }
  assert.match((await app.send(await tokens(), 1, "Postage")).text, /pending_approval/);
});

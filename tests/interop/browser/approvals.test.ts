import assert from "node:assert/strict";
import { test } from "node:test";
import { App } from "../support/app.ts";
import { button, clickTwice, newTab, sees, tabTo } from "../support/browser.ts";
import { startDemo } from "../support/demo.ts";
import { BRAM, CLEO, chooseAtHubid, signInAt } from "../support/member.ts";

const demo = await startDemo({ ven_approval_above: 0 });
const app = await App.register(demo);
const tokens = await app.connect(await newTab(), { sendVen: true });

/** How many transactions the sandbox's HubID holds with this message. */
const transfers = async (purpose: string) =>
  (await app.call(tokens, "ven_list_transactions")).split(purpose).length - 1;

async function waiting(purpose: string) {
  const [page, send] = [await newTab({ viewport: { width: 320, height: 640 } }), await app.send(tokens, 60, purpose)];
  await signInAt(page, send.approvalUrl);
  return { page, send };
}

test("a double click, a reload and the back button send once", async () => {
  const { page, send } = await waiting("Lantern oil");
  await sees(page, CLEO.name);
  assert.equal(await transfers("Lantern oil"), 0);
  await clickTwice(page, "Send 60.00 Ven");
  await sees(page, "The Ven has left your wallet");
  await page.reload();
  await page.goBack();
  await sees(page, "The Ven has left your wallet");
  assert.match(await send.again(), /"status":"sent"/);
  assert.equal(await transfers("Lantern oil"), 1);
});

test("a send that was denied in one tab cannot be approved in another", async () => {
  const { page, send } = await waiting("Sailcloth");
  const other = await page.context().newPage();
  await other.goto(send.approvalUrl);
  await button(page, "Deny").click();
  await sees(page, "You denied it");
  await button(other, "Send 60.00 Ven").click();
  await sees(other, "You denied it");
  assert.match(await send.again(), /denied/);
  assert.equal(await transfers("Sailcloth"), 0);
});

test("the keyboard alone goes from the connections page to an approval", async () => {
  const { page } = await waiting("Rope");
  assert.equal(await page.locator(":focus").count(), 0, "no stray Enter can send anything");
  await page.goto(`${demo.url}/connections`);
  for (const control of ["Review", "Send 60.00 Ven"]) {
    await tabTo(page, control);
    await Promise.all([page.waitForEvent("load"), page.keyboard.press("Enter")]);
  }
  assert.equal(await transfers("Rope"), 1);
});

test("another member who follows the link finds nothing, sees who they are, and keeps the link on switching", async () => {
  const [page, send] = [await newTab(), await app.send(tokens, 60, "Compass")];
  await page.goto(send.approvalUrl);
  await button(page, "Sign in with HubID").click();
  await chooseAtHubid(page, BRAM);
  await sees(page, "signed in as the person it was meant for");
  assert.doesNotMatch(await page.content(), /Compass/);
  await sees(page, `Signed in as ${BRAM}`);
  await button(page, "Sign in as someone else").click();
  await button(page, "Sign in with HubID").click();
  await chooseAtHubid(page);
  await sees(page, "Compass");
});

import assert from "node:assert/strict";
import { test } from "node:test";
import { App } from "../support/app.ts";
import { button, clickTwice, goBack, newTab, sees, tabTo } from "../support/browser.ts";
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
  await sees(other, "too late");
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

test("Enter in the amount decides nothing, and one visit allows a person from then on", async () => {
  const server = await startDemo();
  const planner = await App.register(server);
  const page = await newTab({ javaScriptEnabled: false });
  const granted = await planner.connect(page, { sendVen: true });
  const send = await planner.send(granted, 5, "Lunch");
  await signInAt(page, send.approvalUrl);
  await page.getByLabel("Maximum without asking").fill("20");
  await page.keyboard.press("Enter");
  assert.match(await send.again(), /pending_approval/);
  await button(page, `Send, and let my apps write to ${CLEO.name}`).click();
  await sees(page, "On the allowed list, 20.00 Ven");
  assert.match((await planner.send(granted, 20, "Dinner")).text, /"sent"/);
});

for (const pageCache of [false, true]) {
  const cache = `with the page cache ${pageCache ? "on" : "off"}`;

  test(`after Back, no tick moves to another action and nothing is sent twice, ${cache}`, async () => {
    const server = await startDemo();
    const planner = await App.register(server);
    const page = await newTab({ pageCache });
    const granted = await planner.connect(page, { sendVen: true });
    const first = await planner.send(granted, 1, "First");
    const second = await planner.send(granted, 2, "Second");
    await signInAt(page, `${server.url}/approvals`);
    await page.getByLabel("Send 1.00 Ven").check();
    await clickTwice(page, "Approve what is ticked");
    await sees(page, "1 done");
    await goBack(page);
    await sees(page, "Second");
    assert.equal(await page.getByLabel("Send 2.00 Ven").isChecked(), false);
    await button(page, "Approve what is ticked").click();
    await page.getByText(/1 done|Nothing was ticked/).waitFor();
    assert.match(await first.again(), /"status":"sent"/);
    assert.match(await second.again(), /pending_approval/);
  });

  test(`friends are added at once, and a stale tab cannot bring back one who was removed, ${cache}`, async () => {
    const server = await startDemo();
    const page = await newTab({ pageCache });
    await signInAt(page, `${server.url}/allowed`);
    await button(page, "Tick all friends").click();
    await button(page, "Add what is ticked").click();
    await sees(page, "added to the list");
    const stale = await page.context().newPage();
    await stale.goto(`${server.url}/allowed`);

    await page.getByText(`Change: ${CLEO.name}`).click();
    await button(page, "Remove from the list").click();
    await sees(page, `${CLEO.name} (HubID ${CLEO.id}) is off the list`);
    await page.reload();
    assert.equal(await page.getByText("is off the list").count(), 0);
    await goBack(page);
    await sees(page, "Allowed list");

    await stale.getByText(`Change: ${CLEO.name}`).click();
    await stale.getByLabel("Maximum without asking").filter({ visible: true }).fill("50");
    await stale.keyboard.press("Enter");
    await sees(stale, "That is not on the list");
  });
}

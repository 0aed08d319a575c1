// Back, reload and a second tab on each form, with the browser's page cache on and off.

import assert from "node:assert/strict";
import { describe, test } from "node:test";
import { initiateDeviceAuthorization, pollDeviceAuthorizationGrant } from "openid-client";
import type { Page } from "playwright-core";
import { App } from "../support/app.ts";
import { button, goBack, newTab, sees } from "../support/browser.ts";
import { RELEASED_TEMPLATES, startDemo } from "../support/demo.ts";
import { ALLOW, BRAM, backAtTheApp, chooseAtHubid, signInAt, typeAgentKey } from "../support/member.ts";

const PHONE = { width: 360, height: 640 };

const demo = await startDemo({ ask_first: "never" });
const branded = await startDemo({ ask_first: "never", templates_dir: RELEASED_TEMPLATES });
const display = await App.create(demo, "Kitchen display");

const isInView = async (page: Page, text: string) =>
  page.waitForFunction(
    (element) => {
      const { top, bottom } = (element as Element).getBoundingClientRect();
      return top >= 0 && bottom <= window.innerHeight;
    },
    await page.getByText(text).elementHandle(),
  );

for (const pageCache of [false, true]) {
  describe(`with the page cache ${pageCache ? "on" : "off"}`, () => {
    async function atConsent(server = demo) {
      const app = await App.register(server);
      const page = await newTab({ pageCache, viewport: PHONE });
      const { url, finish } = await app.begin();
      await page.goto(url);
      return { app, page, url, finish, tokens: async () => finish(await backAtTheApp(page)) };
    }

    async function allowAndReturn(page: Page) {
      await button(page, ALLOW).click();
      await sees(page, "Choose who to be");
      await goBack(page);
      await sees(page, "Choose what it may do");
    }

    for (const [templates, server] of Object.entries({ "the built-in": demo, "0.1.0's": branded })) {
      test(`ticks and limits come back from HubID as they were left, in ${templates} templates`, async () => {
        const { app, page, tokens } = await atConsent(server);
        await page.getByLabel("Send your Ven").check();
        await page.locator("input[name=per_send]").fill("5");
        await allowAndReturn(page);
        assert.equal(await page.locator("input[name=per_send]").inputValue(), "5");
        await button(page, ALLOW).click();
        await chooseAtHubid(page);
        const granted = await tokens();
        assert.doesNotMatch((await app.send(granted, 45, "Too much")).text, /"sent"/);
        assert.match((await app.send(granted, 5, `Page cache: ${pageCache}`)).text, /"sent"/);
      });
    }

    test("Deny after Back is heard, and the earlier Allow connects nothing", async () => {
      const { page, tokens } = await atConsent();
      await button(page, ALLOW).click();
      await sees(page, "Choose who to be");
      const other = await page.context().newPage();
      await other.goto(page.url());
      await goBack(page);
      await button(page, "Deny").click();
      await assert.rejects(tokens(), { error: "access_denied" });
      await chooseAtHubid(other);
      await sees(other, "It was denied");
      assert.doesNotMatch(other.url(), /access_token/);
    });

    test("an agent key after Back connects the agent", async () => {
      const { app, page, tokens } = await atConsent();
      await allowAndReturn(page);
      await typeAgentKey(page, demo.agentKey);
      assert.match(await app.profile(await tokens()), /Errandbot/);
    });

    test("of two tabs that choose differently, the later stands", async () => {
      const { page, url, finish } = await atConsent();
      const other = await page.context().newPage();
      await other.goto(url);
      await page.getByLabel("Send your Ven").check();
      await button(page, ALLOW).click();
      await sees(page, "Choose who to be");
      await button(other, ALLOW).click();
      await sees(other, "Choose who to be");
      await chooseAtHubid(page);
      await sees(page, "This sign-in was replaced");
      await chooseAtHubid(other);
      assert.doesNotMatch((await finish(await backAtTheApp(other))).scope ?? "", /ven:send/);
    });

    test("a mistake is in view, and Back and reload show our page", async () => {
      const { page } = await atConsent();
      await page.getByLabel("Maximum per send").fill("1000");
      await button(page, ALLOW).click();
      await isInView(page, "allows at most 100 Ven");
      await page.reload();
      await page.getByLabel("Maximum per send").fill("10");
      await allowAndReturn(page);
      assert.equal(await page.getByLabel("Maximum per send").inputValue(), "10");
    });

    test("Enter in a limit field allows nothing, and says nothing of a wrong key", async () => {
      const { page } = await atConsent();
      await page.getByLabel("Maximum per send").fill("10");
      await page.keyboard.press("Enter");
      await isInView(page, "Nothing is allowed yet");
      assert.equal(await page.locator("[aria-invalid]").count(), 0);
      assert.equal(await page.getByLabel("Maximum per send").inputValue(), "10");
    });

    test("Back from a wrong key at the sign-in shows our page", async () => {
      const page = await newTab({ pageCache });
      await page.goto(`${demo.url}/connections`);
      await typeAgentKey(page, "magk_mistyped");
      await sees(page, "This key was not accepted");
      await button(page, "Sign in with HubID").click();
      await sees(page, "Choose who to be");
      await goBack(page);
      await sees(page, "Sign in to continue");
    });

    test("a device that was allowed is denied after Back, before it has heard", async () => {
      const page = await newTab({ pageCache });
      const device = await initiateDeviceAuthorization(display.config, { scope: "profile:read ven:send" });
      await signInAt(page, device.verification_uri_complete ?? "", BRAM);
      await button(page, "Continue").click();
      await page.getByLabel("Send your Ven").check();
      await page.getByLabel("Maximum per send").fill("5");
      await button(page, "Allow this device").click();
      await sees(page, "The device is allowed");
      await page.reload();
      await goBack(page);
      assert.equal(await page.getByLabel("Maximum per send").inputValue(), "5");
      await button(page, "Deny").click();
      await sees(page, "The device was denied");
      await assert.rejects(pollDeviceAuthorizationGrant(display.config, device), { error: "access_denied" });
    });

    test("on the connections page a mistake is in view, and a notice is shown once", async () => {
      const server = await startDemo();
      const app = await App.register(server);
      const page = await newTab({ pageCache, viewport: PHONE });
      await app.connect(page, { member: BRAM, sendVen: true });
      await app.connect(page, { member: BRAM, sendVen: true });
      await signInAt(page, `${server.url}/connections`, BRAM);
      const limit = page.getByLabel("Maximum per send").last();
      await page.getByText("Allow less").last().click();
      await limit.fill("1000");
      await limit.press("Enter");
      await isInView(page, "allows at most 100 Ven");
      await limit.fill("7");
      await limit.press("Enter");
      await isInView(page, "Saved.");
      await page.reload();
      await sees(page, "up to 7 Ven at once");
      assert.equal(await page.getByText("Saved.").count(), 0);
      await goBack(page);
      await sees(page, "Connected apps");
    });
  });
}

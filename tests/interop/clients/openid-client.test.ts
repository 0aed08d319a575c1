// openid-client knows nothing of MCP, and checks every reply against the OAuth RFCs.

import assert from "node:assert/strict";
import { test } from "node:test";
import * as oauth from "openid-client";
import { App } from "../support/app.ts";
import { button, newTab, sees } from "../support/browser.ts";
import { startDemo } from "../support/demo.ts";
import { signInAt } from "../support/member.ts";

const demo = await startDemo();

const CLIENTS = {
  "a public client": () => App.register(demo),
  "a client with a Basic secret": () => App.create(demo, "Ledger", oauth.ClientSecretBasic),
  "a client with a posted secret": () => App.create(demo, "Ledger", oauth.ClientSecretPost),
};

for (const [kind, make] of Object.entries(CLIENTS)) {
  test(`${kind} exchanges a code, refreshes and revokes`, async () => {
    const app = await make();
    const first = await app.connect(await newTab());
    assert.match(await app.profile(first), /Quillwhistle/);

    const second = await oauth.refreshTokenGrant(app.config, first.refresh_token ?? "");
    assert.notEqual(second.refresh_token, first.refresh_token);
    assert.match(await app.profile(second), /Quillwhistle/);

    await oauth.tokenRevocation(app.config, second.refresh_token ?? "");
    assert.equal((await app.post(second, "hubid_get_profile")).status, 401);
    await assert.rejects(oauth.refreshTokenGrant(app.config, second.refresh_token ?? ""), { error: "invalid_grant" });
  });
}

test("a device is connected by typing its code, after a slip", async ({ signal }) => {
  const [app, page] = [await App.create(demo, "Kitchen display"), await newTab()];
  const device = await oauth.initiateDeviceAuthorization(app.config, { scope: "profile:read hubs:read" });
  const polling = oauth.pollDeviceAuthorizationGrant(app.config, device, {}, { signal });

  await signInAt(page, device.verification_uri);
  await page.getByLabel("The code on the device").fill("BBBB-BBBB");
  await page.keyboard.press("Enter");
  await sees(page, "No device is waiting with this code");
  await page.getByLabel("The code on the device").fill(device.user_code.toLowerCase());
  await page.keyboard.press("Enter");
  await sees(page, "Kitchen display wants to use");
  await page.getByLabel("Read your hubs").uncheck();
  await button(page, "Allow this device").click();
  await sees(page, "The device is allowed");

  const tokens = await polling;
  assert.equal(tokens.scope, "profile:read");
  assert.match(await app.profile(tokens), /Quillwhistle/);
});

test("a device that is denied from its link is told so", async () => {
  const [app, page] = [await App.create(demo, "Kitchen display"), await newTab()];
  const device = await oauth.initiateDeviceAuthorization(app.config, {});
  await signInAt(page, device.verification_uri_complete ?? "");
  await button(page, "Continue").click();
  await button(page, "Deny").click();
  await sees(page, "The device was denied");
  await assert.rejects(oauth.pollDeviceAuthorizationGrant(app.config, device), { error: "access_denied" });
});

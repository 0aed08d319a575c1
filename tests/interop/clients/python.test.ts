import assert from "node:assert/strict";
import path from "node:path";
import { test } from "node:test";
import { button, newTab } from "../support/browser.ts";
import { startDemo } from "../support/demo.ts";
import { ALLOW, chooseAtHubid } from "../support/member.ts";
import { find, printed, python, run } from "../support/programs.ts";

// The client refreshes half way through this, and gives up if a new token runs out before its first use.
const demo = await startDemo({ access_token_seconds: 20 });
const script = path.join(import.meta.dirname, "python_client.py");

for (const [mode, version] of Object.entries({ auto: "2026-07-28", legacy: "2025-11-25" })) {
  test(`the Python client registers, signs in, calls tools and refreshes in ${version}`, async ({ signal }) => {
    const page = await newTab();
    const client = run(python, [script, demo.mcpUrl, mode], { signal });
    await page.goto(find(await printed(client.child, /Open .+\n/), /Open (.+)/));
    await button(page, ALLOW).click();
    await chooseAtHubid(page);

    const [, report, ...rest] = (await client).stdout.trim().split("\n");
    assert.deepEqual(rest, [], "the member signs in once");
    const { profile, ...seen } = JSON.parse(report);
    // With no scope to send Ven, ven_send is not listed.
    assert.deepEqual(seen, { version, lists: { hubs_get: true, ven_send: false }, refused: true });
    assert.match(JSON.stringify(profile), /Quillwhistle/);
  });
}

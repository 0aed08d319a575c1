// The real Claude Code and Codex, from listing the tools to learning what became of a held send.

import assert from "node:assert/strict";
import { randomUUID } from "node:crypto";
import { json } from "node:stream/consumers";
import { test } from "node:test";
import { App } from "../support/app.ts";
import { claudeCode, codex } from "../support/assistants.ts";
import { newTab } from "../support/browser.ts";
import { startDemo } from "../support/demo.ts";
import { listen } from "../support/loopback.ts";
import { CLEO, decide } from "../support/member.ts";
import { find } from "../support/programs.ts";

const demo = await startDemo();
const app = await App.register(demo);
const tokens = await app.connect(await newTab(), { sendVen: true });
const listed: { name: string }[] = (await (await app.rpc(tokens, "tools/list")).json()).result.tools;

const send = (purpose: string) => ({ to_user_id: CLEO.id, amount: 12, purpose, idempotency_key: randomUUID() });
const dataIn = (text: string) => JSON.parse(find(text, /\{.*\}/s));

for (const [name, start] of Object.entries({
  "Claude Code": () => claudeCode(demo, tokens.access_token),
  Codex: () => codex(demo, tokens.access_token),
  "Codex with MCP 2026-07-28": () => codex(demo, tokens.access_token, ["mcp_2026_07_28"]),
})) {
  test(`${name} lists the tools, reads, has a send held, and learns that it was approved`, async () => {
    const assistant = await start();
    assert.deepEqual(new Set(assistant.tools), new Set(listed.map(({ name }) => name)));
    const balance = async () => dataIn(await assistant.use("ven_get_balance")).balance;
    const before = await balance();

    const { status, action_id, approval_url } = dataIn(await assistant.use("ven_send", send(`Lunch with ${name}`)));
    assert.deepEqual([status, await balance()], ["pending_approval", before]);

    await decide(approval_url, "approve");
    const { items } = dataIn(await assistant.use("actions_list", { action_id }));
    assert.deepEqual([items[0].status, await balance()], ["sent", before - 12]);
    assert.match(await assistant.finish("Cleo has been paid."), /Cleo has been paid/);
  });
}

test("when Claude Code opens the approval page, the same call finishes with the outcome", async () => {
  // With no terminal there is nobody to ask, so a hook says yes in the member's place.
  const { promise: opened, resolve } = Promise.withResolvers<string>();
  const hook = await listen(async (request, response) => {
    resolve(((await json(request)) as { url: string }).url);
    const accepted = { hookSpecificOutput: { hookEventName: "Elicitation", action: "accept" } };
    response.setHeader("content-type", "application/json").end(JSON.stringify(accepted));
  });
  const hooks = { Elicitation: [{ hooks: [{ type: "http", url: hook.url }] }] };
  const assistant = await claudeCode(demo, tokens.access_token, { hooks });

  const [result] = await Promise.all([
    assistant.use("ven_send", send("Asked mid-call")),
    opened.then((url) => decide(url, "approve")),
  ]);

  assert.equal(dataIn(result).status, "sent");
  await assistant.finish("Done.");
});

// The action card: it leads to the approval page, and then finds out what was decided there.

import assert from "node:assert/strict";
import { randomUUID } from "node:crypto";
import { test } from "node:test";
import { startDemo } from "../support/demo.ts";
import { CLEO, decide } from "../support/member.ts";
import { connectHost, HOSTILE, resultOf, withHostileText } from "./host.ts";

const demo = await startDemo();
const host = await connectHost(demo);
const send = (amount: number, purpose: string) => ({
  to_user_id: CLEO.id,
  amount,
  purpose,
  idempotency_key: randomUUID(),
});

test("a connection that has done nothing has an empty list", async () => {
  const card = await host.show("actions_list");
  await card.sees("No actions");
  await card.inspect("actions-none");
});

test("a held send shows who gets what, leads to its page, and shows when it is sent", async () => {
  const input = send(42.5, "Supper at the Pear Barn");
  const result = await host.call("ven_send", input);
  await (await host.show("ven_send", input, { result })).inspect("action-held");

  const card = await host.show("ven_send", input, { result });
  assert.match(await card.words(), /Awaiting approval 42\.50 Ven to Cleo Fennelgate .* Supper at the Pear Barn/);
  await decide(await card.follow("Review"), "approve");
  await card.sees(/^Sent$/);
  assert.equal(await card.frame.getByRole("button").count(), 0);
  assert.deepEqual(new Set(card.called), new Set(["actions_list"]));
  await card.inspect("action-sent");

  const reopened = await host.show("ven_send", input, { result });
  await reopened.sees(/^Sent$/);
});

test("a message that is denied says that nothing was sent", async () => {
  const card = await host.show("messages_send", { recipients: [CLEO.id], subject: "Keys", content: "Under the mat" });
  await decide(await card.follow("Review"), "deny");
  await card.sees("Nothing was sent");
  await card.inspect("action-denied");
});

test("an error about an action gives way to that action's state", async () => {
  const input = send(7, "Never mind");
  const { action_id } = (await host.call("ven_send", input)).structuredContent as { action_id: string };
  await host.call("actions_cancel", { action_id });
  const result = await host.call("ven_send", input);
  assert.equal(result.isError, true);
  await (await host.show("ven_send", input, { result })).sees(/^Cancelled$/);
});

test("a list shows each state, and counts the rest", async () => {
  for (let count = 1; count <= 12; count++) await host.call("ven_send", send(count, `Share ${count} of the bill`));
  const card = await host.show("actions_list");
  assert.match(await card.words(), /Awaiting approval .* Review .* and \d+ more$/);
  await card.inspect("actions");
});

test("hostile text stays text, and Review leads nowhere but to the connector", async () => {
  const held = withHostileText(await host.call("ven_send", send(13, "Anything")));
  const listed = withHostileText(await host.call("actions_list"));
  const elsewhere = resultOf({
    ...(held.structuredContent as object),
    approval_url: "https://elsewhere.example/approvals/1",
  });
  for (const [name, result] of Object.entries({ action: held, actions: listed, elsewhere })) {
    const card = await host.show("ven_send", send(13, HOSTILE), { result, capabilities: {} });
    await card.sees(HOSTILE);
    assert.equal(await card.frame.getByRole("button").count(), 0);
    await card.inspect(`${name}-hostile`);
  }
});

test("an unknown outcome is not shown as a failure to send", async () => {
  const result = resultOf({
    items: [{ action_id: "1", tool: "ven_send", status: "unknown", summary: "Send 5 Ven to Cleo", amount: 5 }],
  });
  const card = await host.show("actions_list", {}, { result, capabilities: {} });
  await card.sees("It may have gone through");
  await card.inspect("action-unknown");
});

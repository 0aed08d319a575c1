// The wallet, rates, events and catch-up cards, drawn from the results of a busy member.

import assert from "node:assert/strict";
import { test } from "node:test";
import { startDemo } from "../support/demo.ts";
import { connectHost, HOSTILE, resultOf, withHostileText } from "./host.ts";

const host = await connectHost(await startDemo({}, "--large"));
const LONG_AGO = { since: "2001-01-01" };
const FAR_AHEAD = { since: "2099-01-01" };
const lastWeek = new Date(Date.now() - 7 * 24 * 60 * 60 * 1000).toISOString();

const dataOf = async (tool: string, input = {}) =>
  JSON.parse(JSON.stringify((await host.call(tool, input)).structuredContent));
const [{ id: eventId, title: eventTitle }] = (await dataOf("hubs_list_events")).items;

for (const [name, tool, input, words] of [
  ["balance", "ven_get_balance", {}, /Balance [\d,.]+ Ven Left .* 500\.00 of 500\.00 Ven/],
  ["transfers", "ven_list_transactions", LONG_AGO, /Ven sent [\d,.]+ Ven received [\d,.]+ .* [−+]\d.* more$/],
  ["transfers-none", "ven_list_transactions", FAR_AHEAD, /No transfers/],
  ["price", "ven_get_price", {}, /USD 0\.1070 .* Basket/],
  ["history", "ven_get_rate_history", { currency: "usd" }, /0\.1070 USD for 1 Ven \+1\.04% since/],
  ["conversion", "ven_convert", { amount: 250, from: "VEN", to: "USD" }, /250\.00 Ven is 26\.75 USD/],
  ["events", "hubs_list_events", {}, /Open and \d+ more$/],
  ["events-none", "hubs_list_events", FAR_AHEAD, /No events/],
  ["event", "hubs_get_event", { event_id: eventId }, new RegExp(eventTitle)],
  ["failure", "hubs_get_event", { event_id: 99999999 }, /Something went wrong Not found/],
  ["catch-up", "catch_up", { since: lastWeek }, /Since .* Messages \d+ .* Ven \d+ .* Posts \d+/],
] as const) {
  test(`a card shows ${name}`, async () => {
    const card = await host.show(tool, input);
    assert.match(await card.words(), words);
    await card.inspect(name);
    assert.deepEqual(card.called, []);
  });
}

for (const [name, tool, input] of [
  ["transfers", "ven_list_transactions", LONG_AGO],
  ["price", "ven_get_price", {}],
  ["events", "hubs_list_events", {}],
  ["event", "hubs_get_event", { event_id: eventId }],
  ["catch-up", "catch_up", { since: lastWeek }],
] as const) {
  test(`long and hostile text stays text, and is no link, in ${name}`, async () => {
    const card = await host.show(tool, input, { result: withHostileText(await host.call(tool, input)) });
    await card.sees(HOSTILE);
    assert.equal(await card.frame.getByRole("button").count(), 0);
    await card.inspect(`${name}-hostile`);
  });
}

test("the rows that do not fit are counted, also where the host allows less room", async () => {
  const { total } = await dataOf("ven_list_transactions");
  const counts = [];
  for (const maxHeight of [5000, 260]) {
    const card = await host.show("ven_list_transactions", {}, { context: { containerDimensions: { maxHeight } } });
    const shown = await card.frame.getByRole("listitem").count();
    await card.sees(`and ${total - shown} more`);
    counts.push(shown);
  }
  assert.ok(counts[0] > counts[1] && counts[1] > 0, `${counts}`);
});

test("a result that is not complete says so, and an empty one does not then claim that nothing is new", async () => {
  const nothing = { messages: [], posts: [] };
  const whole = await host.show("catch_up", {}, { result: resultOf({ ...nothing, complete: true }) });
  await whole.sees("You are up to date");
  await whole.inspect("catch-up-none");

  const partial = await host.show("catch_up", {}, { result: resultOf({ ...nothing, complete: false }) });
  assert.match(await partial.words(), /there may be more\. Nothing new in what could be read\.$/);
  await partial.inspect("catch-up-partial");
});

test("a result of another shape gets a plain view in every card", async () => {
  for (const tool of ["ven_get_balance", "ven_get_price", "hubs_list_events", "catch_up", "actions_list"]) {
    const card = await host.show(tool, {}, { result: { content: [{ type: "text", text: "Only words" }] } });
    await card.sees("Only words");
    const odd = [null, 7, "x", [[]], { id: {}, amount: [], start: {}, status: {}, user: 1, lastMessage: "" }];
    for (const data of [
      {},
      { items: odd },
      { items: 7 },
      { messages: odd, waiting: odd },
      { balance: 1, connector_mandate: odd },
    ]) {
      await card.receive(resultOf(data));
      assert.match(await card.words(), /Sandbox \S/);
      assert.doesNotMatch(await card.words(), /undefined|NaN|\[object/);
    }
    await card.receive(resultOf({ new_field: "Of a later version", more: [1] }));
    await card.sees("Of a later version");
    await card.inspect(`other-shape-${tool}`);
  }
});

test("a hundred rates are counted, and none at all is said", async () => {
  const exchange = Array.from({ length: 100 }, (_, index) => ({ currency: `C${index}`, amount: `0.${1000 + index}` }));
  const card = await host.show("ven_get_price", {}, { result: resultOf({ exchange: [], basket: [] }) });
  await card.sees("No rates");
  await card.receive(resultOf({ exchange, basket: exchange }));
  await card.sees(/and \d+ more/);
  await card.inspect("price-many");
});

test("rates are charted only if they are one currency's over time", async () => {
  const charts = async (currencies: string[]) => {
    const items = currencies.map((currency, day) => ({ id: day, currency, at: `2027-01-0${day + 1}`, rate: 0.1 }));
    const card = await host.show("ven_get_price", {}, { result: resultOf({ data: { items } }) });
    return card.frame.getByRole("img").count();
  };
  assert.deepEqual([await charts(["USD", "USD"]), await charts(["USD", "EUR"]), await charts(["USD"])], [1, 0, 0]);
});

test("a card takes the host's colours, locale and time zone, but leaves an event on its own clock", async () => {
  const variables = { "--color-text-primary": "rgb(1, 2, 3)" } as never;
  const context = { locale: "de-DE", timeZone: "Pacific/Auckland", styles: { variables } };
  const transfers = { items: [{ amount: 1234.5, timestamp: "2020-03-01T23:00:00Z" }] };
  const wallet = await host.show("ven_list_transactions", {}, { context, result: resultOf(transfers) });
  assert.match(await wallet.words(), /2\. März 2020 1\.234,50/);
  assert.equal(await wallet.frame.evaluate(() => getComputedStyle(document.body).color), "rgb(1, 2, 3)");

  const supper = { id: 1, title: "Supper", start: "2020-03-01 19:00:00", timezone: "America/New_York" };
  const event = await host.show("hubs_get_event", {}, { context, result: resultOf(supper) });
  await event.sees(/1\. März 2020, 19:00 New York time/);
});

test("a link is opened by the host, or shown to be copied where the host opens none", async () => {
  const result = resultOf({
    id: 1,
    title: "Supper",
    url: "http://plain.example/",
    ticket_link: "https://tickets.example/1",
  });
  const card = await host.show("hubs_get_event", {}, { result });
  assert.deepEqual(await card.frame.getByRole("button").allInnerTexts(), ["Tickets at tickets.example"]);
  assert.equal(await card.follow("Tickets"), "https://tickets.example/1");

  const closed = await host.show("hubs_get_event", {}, { result, capabilities: {} });
  await closed.frame.getByRole("button").click();
  await closed.sees("https://tickets.example/1");
});

// The balance with what may still be sent today, or a list of transfers with their totals.

import { formatAmount, formatDate, formatNumber, formatVen } from "./format.js";
import { dotted, el, empty, facts, figure, partialNote, quoted, rows, transfer } from "./parts.js";
import { fields, isFields, number, records, text } from "./values.js";
import { start } from "./view.js";

/** @import { Fields } from "./values.js" */

const ASKS_FIRST = new Map([
  ["new", "For anyone new"],
  ["always", "Always"],
  ["never", "Only above a threshold"],
]);

/** @param {Fields} mandate */
function leftToday({ remaining_24h, per_24h }) {
  const share = el("div");
  share.style.width = `${(100 * Number(remaining_24h)) / Number(per_24h) || 0}%`;
  const amount = el("p", el("b", formatAmount(remaining_24h)), el("span.muted", ` of ${formatVen(per_24h)}`));
  return el("div", el("small", "Left for this app to send in 24 hours"), amount, el("div.meter", share));
}

/** @param {Fields} wallet */
function balance(wallet) {
  const mandate = fields(wallet.connector_mandate);
  const asksFirst = ASKS_FIRST.get(text(mandate.ask_first));
  const belowThreshold = number(mandate.without_approval);
  return [
    el("div", el("small", "Balance"), figure(formatAmount(wallet.balance), "Ven")),
    "remaining_24h" in mandate && leftToday(mandate),
    "per_send" in mandate &&
      facts(
        ["Maximum per send", formatVen(mandate.per_send)],
        belowThreshold !== undefined && ["Left below the threshold", formatVen(belowThreshold)],
        asksFirst !== undefined && ["Asks first", asksFirst],
      ),
  ];
}

/** @type {(transaction: Fields, callerId: unknown) => HTMLElement[]} */
function transactionRow(transaction, callerId) {
  const { party, amount } = transfer(transaction, callerId);
  const details = dotted(formatDate(transaction.timestamp), quoted(transaction.message));
  return [el("div.grow", el("p.line", ...party), el("small.line", ...details)), amount];
}

/** @param {Fields} page */
function transactions(page) {
  const items = records(page.items);
  const { totals } = page;
  if (items.length === 0) return [partialNote(page), empty("No transfers to show.")];
  return [
    isFields(totals) &&
      facts(
        ["Ven sent", formatAmount(totals.sent)],
        ["Ven received", formatAmount(totals.received)],
        ["Transfers", formatNumber(totals.count)],
      ),
    partialNote(page),
    rows(items, (item) => transactionRow(item, page.caller_id), number(page.total)),
  ];
}

start((result) => {
  if (number(result.balance) !== undefined) return balance(result);
  return Array.isArray(result.items) ? transactions(result) : undefined;
});

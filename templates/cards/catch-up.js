// What is new, by section. A section's count covers the lines that there is no room for.

import { formatDate, formatDateTime, formatNumber } from "./format.js";
import { el, empty, partialNote, quoted, reviewButton, shrinkable, transfer } from "./parts.js";
import { fields, nameOf, records, text } from "./values.js";
import { start } from "./view.js";

/** @import { Child } from "./parts.js" */
/** @import { Fields } from "./values.js" */

const MAX_LINES = 4;

/** @type {(lead: Child[], detail?: unknown) => HTMLElement} */
const sentence = (lead, detail) => el("p.line.grow", ...lead, text(detail) && el("span.muted", " · ", quoted(detail)));

/** @type {(lead: unknown, detail?: unknown) => Child[]} */
const line = (lead, detail) => [sentence([quoted(lead)], detail)];

/** @type {(thread: Fields, result: Fields) => Child[]} */
function threadLine(thread, result) {
  const { sender, content } = fields(thread.lastMessage);
  if (!sender) return line(thread.subject, content);
  return line(result.caller_id && fields(sender).id === result.caller_id ? "You" : nameOf(sender), content);
}

/** @type {(transaction: Fields, result: Fields) => Child[]} */
function transactionLine(transaction, result) {
  const { party, amount } = transfer(transaction, result.caller_id);
  return [sentence(party, transaction.message), amount];
}

/** @type {[key: string, title: string, line: (item: Fields, result: Fields) => Child[]][]} */
const SECTIONS = [
  ["waiting", "To approve", (action) => [...line(action.summary), reviewButton("button", action)]],
  ["messages", "Messages", threadLine],
  ["friend_requests", "Friend requests", (person) => line(nameOf(person), person.message)],
  ["transactions", "Ven", transactionLine],
  ["events", "Coming up", (event) => line(event.title, formatDate(event.start, { weekday: "short" }))],
  ["posts", "Posts", (post) => line(nameOf(post.user), post.message)],
  ["news", "News", (article) => line(article.title)],
  ["alerts", "Alerts", (alert) => line(alert.message)],
];

start((result) => {
  if (!SECTIONS.some(([key]) => Array.isArray(result[key]))) return undefined;
  const sections = SECTIONS.flatMap(([key, title, toLine]) => {
    const items = records(result[key]);
    if (items.length === 0) return [];
    const list = el("ul", ...items.slice(0, MAX_LINES).map((item) => el("li.row", ...toLine(item, result))));
    return [el("div.section", el("h2", title, el("span.badge", formatNumber(items.length))), shrinkable(list))];
  });
  const nothing = result.complete === false ? "Nothing new in what could be read." : "Nothing new. You are up to date.";
  const since = text(result.since) && el("small.line", `Since ${formatDateTime(result.since, { weekday: "short" })}`);
  return [since, partialNote(result), sections.length > 0 ? el("div", ...sections) : empty(nothing)];
});

// What the cards are built from. Nothing here parses HTML, so whatever a result holds stays text.

import { formatAmount, formatNumber } from "./format.js";
import { request } from "./host.js";
import { nameOf, text } from "./values.js";

/** @import { Fields } from "./values.js" */
/** @typedef {Node | string | false | undefined} Child */

/** More than a card ever has room for. */
export const MAX_ROWS = 16;

/** @param {Child[]} children */
export const present = (children) => children.flatMap((child) => (child ? [child] : []));

/**
 * Takes a tag with its classes, such as `p.note.warning`.
 * @type {(selector: string, ...children: Child[]) => HTMLElement}
 */
export function el(selector, ...children) {
  const [tag = "div", ...classes] = selector.split(".");
  const element = document.createElement(tag);
  element.classList.add(...classes);
  element.append(...present(children));
  return element;
}

/**
 * Somebody else's words, which cannot reorder the words beside them.
 * @param {unknown} value
 */
export const quoted = (value) => text(value) !== "" && el("bdi", text(value));

/** @param {Child[]} children */
export const dotted = (...children) => present(children).flatMap((child, index) => (index ? [" · ", child] : [child]));

/** @type {(value: string, unit: unknown) => HTMLElement} */
export const figure = (value, unit) => el("p.figure", value, " ", el("span", quoted(unit)));

/** @param {([string, Child] | false)[]} pairs */
export const facts = (...pairs) =>
  el("dl.facts", ...pairs.map((pair) => pair && el("div", el("dt", pair[0]), el("dd", pair[1]))));

/** @param {string} words */
export const empty = (words) => el("p.empty", words);

/** @param {Fields} result */
export const partialNote = (result) =>
  result.complete === false && el("p.note.warning", "Not everything could be read, so there may be more.");

/** @type {WeakMap<Element, (shown: number) => void>} */
const counters = new WeakMap();

/**
 * Marks an element whose last children may be hidden when the card is too high.
 * @type {(list: HTMLElement, onShown?: (shown: number) => void) => HTMLElement}
 */
export function shrinkable(list, onShown = () => {}) {
  list.classList.add("shrinkable");
  counters.set(list, onShown);
  return list;
}

/** @type {(list: Element, count: number) => void} */
export function showRows(list, count) {
  for (const [index, row] of [...list.children].entries()) row.toggleAttribute("hidden", index >= count);
  counters.get(list)?.(count);
}

/**
 * The line under a list that says how many of `total` rows it does not show.
 * @type {(list: HTMLElement, total: number) => HTMLElement}
 */
export function remainder(list, total) {
  const line = el("small");
  shrinkable(list, (shown) => {
    line.hidden = shown >= total;
    line.textContent = `and ${formatNumber(total - shown)} more`;
  });
  return line;
}

/** @type {(items: Fields[], row: (item: Fields) => Child[], total?: number) => HTMLElement} */
export function rows(items, row, total = 0) {
  const list = el("ul.ruled", ...items.slice(0, MAX_ROWS).map((item) => el("li.row", ...row(item))));
  return el("div", list, remainder(list, Math.max(total, items.length)));
}

/** @type {(headings: string[], lines: string[][], caption?: string) => HTMLElement} */
export function table(headings, lines, caption) {
  const line = (/** @type {string[]} */ cells) => el("tr", ...cells.map((cell) => el("td", quoted(cell))));
  const head = el("thead", el("tr", ...headings.map((heading) => el("th.line", heading))));
  const body = el("tbody", ...lines.slice(0, MAX_ROWS).map(line));
  return el("div", el("table", caption && el("caption", caption), head, body), remainder(body, lines.length));
}

/**
 * The other party of a transaction, and its amount with a sign.
 * @type {(transaction: Fields, callerId: unknown) => { party: Child[], amount: HTMLElement }}
 */
export function transfer({ amount, from, to, user_from, user_to }, callerId) {
  const sender = quoted(nameOf(user_from ?? { id: from }));
  const recipient = quoted(nameOf(user_to ?? { id: to }));
  const figure = formatAmount(amount);
  if (callerId && from === callerId) return { party: [recipient], amount: el("span.amount", `−${figure}`) };
  if (callerId && to === callerId) return { party: [sender], amount: el("span.amount.received", `+${figure}`) };
  return { party: [sender, " to ", recipient], amount: el("span.amount", figure) };
}

/** @param {URL} url */
export const isOurs = (url) => url.origin === document.documentElement.dataset.origin;

/**
 * Only https addresses, and the connector's own, are ever opened.
 * @param {unknown} value
 */
export function safeUrl(value) {
  const url = URL.canParse(text(value)) ? new URL(text(value)) : undefined;
  return url && !url.username && !url.password && (url.protocol === "https:" || isOurs(url)) ? url : undefined;
}

/**
 * Asks the host to open a page. If it will not, the address takes the button's place, to be copied.
 * `subject` tells a screen reader one row's button from the next.
 * @type {(selector: string, label: string, url: URL, subject?: unknown) => HTMLElement}
 */
export function linkButton(selector, label, url, subject) {
  const button = el(selector, label);
  if (text(subject)) button.ariaLabel = `${label}: ${subject}`;
  button.title = url.href;
  button.addEventListener("click", async () => {
    const { isError } = await request("ui/open-link", { url: url.href }).catch(() => ({ isError: true }));
    if (isError) button.replaceWith(el("small.address.lines.grow", url.href));
  });
  return button;
}

/**
 * A card never approves: its calls carry the model's token. It only leads to the page that does.
 * @type {(selector: string, action: Fields) => Child}
 */
export function reviewButton(selector, action) {
  const url = safeUrl(action.approval_url);
  return url && isOurs(url) && linkButton(selector, "Review", url, action.summary);
}

// Ven's price, its history, or a conversion. The rates service promises no shape, so its rows are read by what they hold.

import { formatAmount, formatDate, formatKey, formatNumber } from "./format.js";
import { el, empty, figure, quoted, table } from "./parts.js";
import { fields, isFields, moment, number, records, text } from "./values.js";
import { start } from "./view.js";

/** @import { Fields } from "./values.js" */
/** @typedef {{ when: unknown, time: number, value: number, label: string }} Point */

const CURRENCY_KEY = /currency|symbol|code|component/i;
const RATE_KEY = /amount|rate|price|value|close/i;
const ID_KEY = /(^|_)id$/i;
const MAX_COLUMNS = 3;
const MAX_DEPTH = 3;

/**
 * The first list of rows, however it is wrapped.
 * @type {(value: unknown, depth?: number) => Fields[]}
 */
function findRows(value, depth = 0) {
  if (Array.isArray(value) || depth === MAX_DEPTH) return records(value);
  const inner = Object.values(fields(value)).map((each) => findRows(each, depth + 1));
  return inner.find((found) => found.length > 0) ?? [];
}

/** @param {Fields[]} found */
const columnsOf = ([first = {}]) => Object.keys(first).filter((key) => text(first[key]) && !ID_KEY.test(key));

/**
 * The rows in order of time, if each has a date and a number and all are of one currency.
 * @type {(found: Fields[]) => Point[]}
 */
function series(found) {
  const keys = columnsOf(found);
  const dateKey = keys.find((key) => found.every((row) => moment(row[key])));
  const numberKeys = keys.filter((key) => found.every((row) => number(row[key]) !== undefined));
  const valueKey = numberKeys.find((key) => RATE_KEY.test(key)) ?? numberKeys[0];
  const varies = (/** @type {string} */ key) => new Set(found.map((row) => row[key])).size > 1;
  const isMixed = keys.some((key) => CURRENCY_KEY.test(key) && !numberKeys.includes(key) && varies(key));
  if (!dateKey || !valueKey || isMixed || !varies(dateKey)) return [];
  const points = found.map((row) => ({
    when: row[dateKey],
    time: Number(moment(row[dateKey])?.date),
    value: Number(row[valueKey]),
    label: formatNumber(row[valueKey]),
  }));
  return points.sort((one, other) => one.time - other.time);
}

/** @type {(tag: string, attributes: Record<string, string>, ...children: Element[]) => Element} */
function svg(tag, attributes, ...children) {
  const element = document.createElementNS("http://www.w3.org/2000/svg", tag);
  for (const [name, value] of Object.entries(attributes)) element.setAttribute(name, value);
  element.append(...children);
  return element;
}

/** @type {(points: Point[], first: Point, last: Point) => HTMLElement} */
function chart(points, first, last) {
  const low = points.reduce((least, point) => (point.value < least.value ? point : least));
  const high = points.reduce((most, point) => (point.value > most.value ? point : most));
  /** @type {(value: number, from: number, to: number) => number} */
  const percent = (value, from, to) => (from === to ? 50 : (100 * (value - from)) / (to - from));
  const line = points.map(
    ({ time, value }) => `${percent(time, first.time, last.time)},${percent(value, high.value, low.value)}`,
  );
  const label = `A chart of the rate, whose lowest is ${low.label} and highest ${high.label}`;
  const plot = svg(
    "svg",
    { viewBox: "0 0 100 100", preserveAspectRatio: "none", role: "img", "aria-label": label },
    svg("polygon", { points: `0,100 ${line.join(" ")} 100,100` }),
    svg("polyline", { points: line.join(" ") }),
  );
  return el(
    "div.chart",
    plot,
    el("div.axis.upright", el("small", high.label), el("small", low.label)),
    el("div.axis", el("small", formatDate(first.when)), el("small", formatDate(last.when))),
  );
}

/** @type {(points: Point[], currency: string) => HTMLElement | undefined} */
function trend(points, currency) {
  const [first, last] = [points[0], points.at(-1)];
  if (!first || !last) return undefined;
  const change = formatNumber(last.value / first.value - 1, {
    style: "percent",
    signDisplay: "exceptZero",
    maximumFractionDigits: 2,
  });
  const headline = el(
    "div",
    figure(last.label, currency && `${currency} for 1 Ven`),
    change && el("small", `${change} since ${formatDate(first.when)}`),
  );
  return el("div.stack", headline, chart(points, first, last));
}

/** @type {(value: unknown, caption?: string) => HTMLElement | undefined} */
function figures(value, caption) {
  const cell = (/** @type {unknown} */ each) => (moment(each) ? formatDate(each) : formatNumber(each));
  const found = findRows(value);
  const keys = columnsOf(found).slice(0, MAX_COLUMNS);
  if (keys.length > 0) {
    const headings = keys.map((key) => formatKey(key.replace(/^(secondary|current)_/, "")) || "Value");
    const lines = found.map((row) => keys.map((key) => cell(row[key])));
    return table(headings, lines, caption);
  }
  const pairs = Object.entries(fields(value)).flatMap(([key, each]) =>
    text(each) ? [[formatKey(key), cell(each)]] : [],
  );
  return pairs.length > 0 ? table(["Name", "Value"], pairs, caption) : undefined;
}

/** @param {Fields} result */
function conversion({ amount, from, to, result, rate }) {
  const unit = (/** @type {unknown} */ code) => (code === "VEN" ? "Ven" : code);
  const given = el("p.muted.line", `${formatAmount(amount)} `, quoted(unit(from)), " is");
  return [el("div", given, figure(formatAmount(result), unit(to)), el("small.line", quoted(rate)))];
}

/** @type {(value: unknown) => boolean} */
const isEmpty = (value) => (Array.isArray(value) || isFields(value)) && Object.values(value).every(isEmpty);

start((result, input) => {
  if (number(result.result) !== undefined && "rate" in result) return conversion(result);
  if (Object.keys(result).length > 0 && isEmpty(result)) return [empty("No rates to show.")];
  const rates = result.exchange ?? result;
  const plotted = trend(series(findRows(rates)), text(input.currency).toUpperCase());
  const shown = plotted ?? figures(rates, "exchange" in result ? "Price of 1 Ven" : undefined);
  return shown && [el("div.columns", shown, figures(result.basket, "Basket"))];
});

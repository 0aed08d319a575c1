// A card's life: it greets the host, draws the result that it is given, and fits it into the room that it has.

import { formatKey } from "./format.js";
import { host, initialize, listen, notify } from "./host.js";
import { el, empty, present, quoted, showRows, table } from "./parts.js";
import { fields, isFields, number, records, text } from "./values.js";

/** @import { Child } from "./parts.js" */
/** @import { Fields } from "./values.js" */
/** @typedef {(result: Fields, input: Fields) => Child[] | undefined} Draw Gives nothing for a shape it does not know. */

const MAX_HEIGHT = 500;

/** @type {(() => Child[]) | undefined} */
let drawContent;

/** @param {() => Child[]} draw */
function show(draw) {
  drawContent = draw;
  document.getElementById("content")?.replaceChildren(...present(draw()));
  fit();
}

/** Hides rows, from the longest list first, until the card fits. */
function fit() {
  const { height, maxHeight } = fields(host.context.containerDimensions);
  const room = Math.min(MAX_HEIGHT, number(height) || number(maxHeight) || MAX_HEIGHT);
  const measure = () => Math.ceil(document.body.getBoundingClientRect().height);
  const lists = [...document.querySelectorAll(".shrinkable")].map((list) => ({ list, shown: list.children.length }));
  for (const { list, shown } of lists) showRows(list, shown);
  while (measure() > room && lists.some(({ shown }) => shown > 0)) {
    const longest = lists.reduce((most, other) => (other.shown >= most.shown ? other : most));
    showRows(longest.list, --longest.shown);
  }
  notify("ui/notifications/size-changed", { height: measure() });
}

function applyHostContext() {
  const { style } = document.documentElement;
  style.colorScheme = text(host.context.theme);
  for (const [name, value] of Object.entries(fields(fields(host.context.styles).variables))) {
    if (name.startsWith("--")) style.setProperty(name, text(value));
  }
  if (drawContent) show(drawContent);
}

/** @param {Fields} toolResult */
export const textOf = (toolResult) => text(records(toolResult.content).find(({ type }) => type === "text")?.text);

/**
 * It does not say that nothing happened, since a write that failed may have gone through.
 * @param {Fields} toolResult
 */
const failure = (toolResult) => [
  el("div.note", el("b", "Something went wrong"), el("p.lines", quoted(textOf(toolResult)))),
];

/** @param {Fields} toolResult */
function fallback(toolResult) {
  const result = toolResult.structuredContent;
  const describe = (/** @type {unknown} */ value) => text(value) || JSON.stringify(value);
  const lines = Object.entries(fields(result)).map(([key, value]) => [formatKey(key), describe(value)]);
  return [
    lines.length > 0 && table(["Field", "Value"], lines),
    !isFields(result) && el("p.lines", quoted(textOf(toolResult))),
    el("small", "This result has no view of its own. Your assistant has all of it."),
  ];
}

/** @type {Fields} */
let toolInput = {};

/** @type {(draw: Draw, toolResult: Fields) => void} */
export function showResult(draw, toolResult) {
  if (toolResult.isError) show(() => failure(toolResult));
  else show(() => draw(fields(toolResult.structuredContent), toolInput) ?? fallback(toolResult));
}

/** @type {(draw: Draw, onResult?: (toolResult: Fields, input: Fields) => void) => Promise<void>} */
export async function start(draw, onResult) {
  listen("ui/notifications/tool-input", (params) => {
    toolInput = fields(params.arguments);
  });
  listen("ui/notifications/tool-result", (toolResult) => {
    showResult(draw, toolResult);
    onResult?.(toolResult, toolInput);
  });
  listen("ui/notifications/tool-cancelled", () => show(() => [empty("The call was stopped before it answered.")]));
  listen("ui/notifications/host-context-changed", (changes) => {
    Object.assign(host.context, changes);
    applyHostContext();
  });
  await initialize();
  applyHostContext();
  // Fitting changes the size that is observed, so it waits for the next frame.
  new ResizeObserver(() => requestAnimationFrame(fit)).observe(document.body);
}

// A write and its state, or a list of them. While one waits, the card asks `actions_list` what became of it.

import { formatAmount, formatDate, formatDateTime, formatKey } from "./format.js";
import { host, request } from "./host.js";
import { dotted, el, empty, figure, quoted, reviewButton, rows } from "./parts.js";
import { fields, number, records, text } from "./values.js";
import { showResult, start, textOf } from "./view.js";

/** @import { Child } from "./parts.js" */
/** @import { Fields } from "./values.js" */
/** @import { Draw } from "./view.js" */

/** @typedef {{ label: string, tone: string, note?: string, open?: true }} State An open one may still change. */

/** @type {State} */
const HELD = { label: "Awaiting approval", tone: "warning", open: true };
/** @type {State} */
const DONE = { label: "Done", tone: "good" };

/** @type {Map<unknown, State>} */
const STATES = new Map([
  ["pending_approval", HELD],
  ["awaiting_member", HELD],
  ["awaiting_owner", { label: "Awaiting its owner", tone: "warning", open: true }],
  ["in_flight", { label: "On its way", tone: "plain", open: true }],
  [
    "unknown",
    { label: "Outcome unknown", tone: "danger", note: "It may have gone through. Do not repeat it.", open: true },
  ],
  ["sent", { label: "Sent", tone: "good" }],
  ["done", DONE],
  ["refused", { label: "Refused", tone: "danger" }],
  ["not_sent", { label: "Not sent", tone: "plain" }],
  ["denied", { label: "Denied", tone: "plain", note: "Nothing was sent." }],
  ["expired", { label: "Expired", tone: "plain", note: "Nobody approved it in time. Nothing was sent." }],
  ["cancelled", { label: "Cancelled", tone: "plain" }],
]);

/** Polls count against the connection's limit on reads, so they slow down once nobody seems to be deciding. */
const EAGER_MS = 3_000;
const PATIENT_MS = 30_000;
const EAGER_FOR_MS = 120_000;

/**
 * Only what `actions_list` gives has a `tool`. A write's own result is held or done, whatever its `status` means.
 * @type {(action: Fields) => State}
 */
function stateOf({ status, tool }) {
  if (!tool && status !== "pending_approval" && status !== "sent") return DONE;
  return STATES.get(status) ?? { label: formatKey(text(status)).slice(0, 24), tone: "plain" };
}

/**
 * Invitations are a success even if only some of them went.
 * @param {Fields} action
 */
function shortfall(action) {
  const { failed, unknown } = fields(action.result ?? action);
  const [failures, doubts] = [failed, unknown].map((ids) => (Array.isArray(ids) ? ids.length : 0));
  const parts = dotted(Boolean(failures) && `Failed: ${failures}`, Boolean(doubts) && `Outcome unknown: ${doubts}`);
  return parts.length > 0 && el("p.note.warning", ...parts);
}

/** @param {State} state */
const badge = ({ label, tone }) => el(`span.badge.${tone}`, label);

/**
 * Under a send's figure, its summary does not give the amount a second time.
 * @param {Fields} action
 */
function headline({ summary, amount, to_name }) {
  const toolTitle = fields(fields(host.context.toolInfo).tool).title;
  const words = text(summary ?? (to_name ? `to ${text(to_name)}` : toolTitle));
  if (number(amount) === undefined) return [el("p.lead.lines", quoted(words))];
  return [figure(formatAmount(amount), "Ven"), el("p.lead.lines", quoted(words.replace(/^Send [\d.]+ Ven /, "")))];
}

/** @type {(action: Fields, input: Fields) => Child[]} */
function oneAction(action, input) {
  const state = stateOf(action);
  const words = text(input.purpose ?? input.content ?? input.message ?? input.title);
  const note = state.note ?? text(action.reason);
  const review = state === HELD && reviewButton("button.primary", action);
  return [
    el("p.labels", badge(state), action.replayed === true && el("small", "From an earlier call, and not repeated")),
    el("div", ...headline(action)),
    words && el("p.excerpt.lines.brief", quoted(words)),
    note && el("small.lines", quoted(note)),
    shortfall(action),
    review &&
      el(
        "div.buttons",
        review,
        text(action.expires_at) && el("small", `Waits until ${formatDateTime(action.expires_at)}`),
      ),
  ];
}

/** @param {Fields} action */
function actionRow(action) {
  const state = stateOf(action);
  const details = el("div.labels", badge(state), el("small", formatDate(action.created_at)));
  return [
    el("div.grow", el("p.lines.brief", quoted(action.summary)), details),
    state === HELD && reviewButton("button", action),
  ];
}

/** @param {Fields} result */
const actionsIn = (result) => (Array.isArray(result.items) ? records(result.items) : [result]);

/** @type {Draw} */
function draw(result, input) {
  if (!Array.isArray(result.items) && !text(result.action_id)) return undefined;
  const [first, ...others] = actionsIn(result);
  if (!first) return [empty("No actions to show.")];
  const total = number(result.total) ?? 0;
  return others.length === 0 && total <= 1 ? oneAction(first, input) : [rows([first, ...others], actionRow, total)];
}

let lastAttention = Date.now();
let wake = () => {};

function attend() {
  lastAttention = Date.now();
  wake();
}

/** @type {() => Promise<void>} */
const pause = () =>
  new Promise((resolve) => {
    wake = resolve;
    if (!document.hidden) setTimeout(resolve, Date.now() - lastAttention < EAGER_FOR_MS ? EAGER_MS : PATIENT_MS);
  });

/**
 * The same result as it stands now. A poll that fails changes nothing.
 * @type {(result: Fields, input: Fields) => Promise<Fields>}
 */
async function refreshed(result, input) {
  const query = result.action_id ? { action_id: result.action_id } : input;
  const reply = await request("tools/call", { name: "actions_list", arguments: query }).catch(() => ({}));
  const page = fields(fields(reply).structuredContent);
  if (!result.action_id) return Array.isArray(page.items) ? page : result;
  const [action] = records(page.items);
  return action ? { ...action, replayed: result.replayed } : result;
}

/**
 * An error is text alone. One about an action, such as a denial or an unknown outcome, begins by naming it.
 * @type {(toolResult: Fields) => Fields}
 */
const subjectOf = (toolResult) =>
  toolResult.isError
    ? { action_id: /^Action ([\da-f-]+),/.exec(textOf(toolResult))?.[1] }
    : fields(toolResult.structuredContent);

let watches = 0;

/**
 * Asks at once, since a conversation that is opened again brings back an old result.
 * @type {(toolResult: Fields, input: Fields) => Promise<void>}
 */
async function watch(toolResult, input) {
  const result = subjectOf(toolResult);
  const thisWatch = ++watches;
  const isWanted = () => thisWatch === watches && !host.closing;
  const isOpen = (/** @type {Fields} */ shown) => actionsIn(shown).some((action) => stateOf(action).open);
  if (!host.capabilities.serverTools || !(result.action_id || isOpen(result))) return;
  for (let shown = result; isWanted(); await pause()) {
    const latest = await refreshed(shown, input);
    // Drawing anew would take the focus from a button.
    if (isWanted() && JSON.stringify(latest) !== JSON.stringify(shown)) showResult(draw, { structuredContent: latest });
    if (!isOpen(latest)) return;
    shown = latest;
  }
}

addEventListener("click", attend);
document.addEventListener("visibilitychange", () => document.hidden || attend());
start(draw, watch);

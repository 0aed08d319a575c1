// A list of events, or one in full.

import { formatDate, formatDateTime, formatMoment, otherYear, TIME } from "./format.js";
import { dotted, el, empty, linkButton, partialNote, quoted, rows, safeUrl } from "./parts.js";
import { moment, number, records, text } from "./values.js";
import { start } from "./view.js";

/** @import { Fields } from "./values.js" */

/** @param {Fields} event */
const dayTile = ({ start }) =>
  moment(start) &&
  el(
    "div.day",
    el("small.line", formatMoment(start, { month: "short" })),
    el("b", formatMoment(start, { day: "numeric" }).replace(/\P{N}/gu, "")),
  );

/**
 * A time on the event's own clock is not the reader's, so it names its place: `Europe/London` is "London time".
 * @param {Fields} event
 */
function clockOf({ start, timezone }) {
  const clock = text(timezone)
    .replace(/^(?!Etc).*\/(.+)/, "$1 time")
    .replaceAll("_", " ");
  const parsed = moment(start);
  return clock && parsed?.floating && parsed.hasTime ? ` ${clock}` : "";
}

/**
 * Beside a tile, which has the day and the month.
 * @param {Fields} event
 */
function briefStartOf({ start }) {
  if (otherYear(start).year || !moment(start)?.hasTime) return formatDateTime(start);
  return formatMoment(start, { weekday: "short", ...TIME });
}

/** @param {Fields} event */
const startOf = (event) => formatDateTime(event.start, { weekday: "short" });

/** @param {Fields} event */
function endOf({ start, end }) {
  if (!text(end) || end === start) return "";
  const isSameDay = moment(end)?.hasTime && formatDate(end) === formatDate(start);
  return ` to ${isSameDay ? formatMoment(end, TIME) : formatDateTime(end)}`;
}

/** @param {Fields} event */
const titleOf = (event) => quoted(event.title) || "Untitled event";

/** @param {Fields} event */
function eventRow(event) {
  const url = safeUrl(event.url);
  const details = [briefStartOf(event) + clockOf(event), event.address].map((line) => el("small.line", quoted(line)));
  return [
    dayTile(event),
    el("div.grow", el("p.line", el("b", titleOf(event))), ...details),
    url && linkButton("button.compact", "Open", url, event.title),
  ];
}

/** @param {Fields} event */
function oneEvent(event) {
  const [page, tickets] = [event.url, event.ticket_link].map(safeUrl);
  const when = dotted(quoted(startOf(event) + endOf(event) + clockOf(event)), event.private === true && "Private");
  const heading = el(
    "div.grow",
    el("h2.lead.lines.brief", titleOf(event)),
    el("p.muted.lines.brief", ...when),
    el("p.muted.lines.brief", quoted(event.address)),
  );
  return [
    el("div.row", dayTile(event), heading),
    text(event.description) && el("p.lines", quoted(event.description)),
    (page || tickets) &&
      el(
        "div.buttons",
        page && linkButton("button", "Open", page),
        // Whoever made the event chose this address, so the button says where it leads.
        tickets && linkButton("button.line", `Tickets at ${tickets.hostname}`, tickets),
      ),
  ];
}

start((result) => {
  if (!Array.isArray(result.items))
    return "id" in result && (result.title || result.start) ? oneEvent(result) : undefined;
  const items = records(result.items);
  return [
    partialNote(result),
    items.length > 0 ? rows(items, eventRow, number(result.total)) : empty("No events to show."),
  ];
});

// Reads a result of any shape. A value that is missing, or of another type, reads as nothing.

/** @typedef {Record<string, unknown>} Fields */

/**
 * @param {unknown} value
 * @returns {value is Fields}
 */
export const isFields = (value) => typeof value === "object" && value !== null && !Array.isArray(value);

/** @param {unknown} value */
export const fields = (value) => (isFields(value) ? value : {});

/** @param {unknown} value */
export const records = (value) => (Array.isArray(value) ? value.filter(isFields) : []);

/** @param {unknown} value */
export const text = (value) => (typeof value === "string" || typeof value === "number" ? String(value) : "");

/** @param {unknown} value */
export function number(value) {
  const parsed = text(value).trim() ? Number(value) : Number.NaN;
  return Number.isFinite(parsed) ? parsed : undefined;
}

/**
 * A time that names no offset is on some other clock, so it is `floating`: it is read as UTC, and shown as UTC.
 * @typedef {{ date: Date, floating: boolean, hasTime: boolean }} Moment
 * @type {(value: unknown) => Moment | undefined}
 */
export function moment(value) {
  const [, day, time, offset] = /^(\d{4}-\d\d-\d\d)(?:[T ](\d\d:[\d:.]+)(Z|[+-]\d\d:?\d\d)?)?$/.exec(text(value)) ?? [];
  const date = new Date(`${day}T${time ?? "00:00"}${offset ?? "Z"}`);
  return day && !Number.isNaN(date.getTime()) ? { date, floating: !offset, hasTime: Boolean(time) } : undefined;
}

/** @param {unknown} person */
export function nameOf(person) {
  const { id, name } = fields(person);
  return text(name) || (text(id) ? `HubID ${id}` : "Someone");
}

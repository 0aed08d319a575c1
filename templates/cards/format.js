// Numbers and times, in the host's locale and time zone.

import { host } from "./host.js";
import { moment, number, text } from "./values.js";

/** @type {Intl.DateTimeFormatOptions} */
export const DATE = { day: "numeric", month: "short" };
/** @type {Intl.DateTimeFormatOptions} */
export const TIME = { hour: "numeric", minute: "2-digit" };

/**
 * A locale or zone that this browser does not know gives way to the browser's own.
 * @type {(format: (locale?: string, timeZone?: string) => string) => string}
 */
function localized(format) {
  try {
    return format(text(host.context.locale) || undefined, text(host.context.timeZone) || undefined);
  } catch {
    return format();
  }
}

/** @type {(value: unknown, options?: Intl.NumberFormatOptions) => string} */
export function formatNumber(value, options = { maximumFractionDigits: 8 }) {
  const parsed = number(value);
  return parsed === undefined ? text(value) : localized((locale) => parsed.toLocaleString(locale, options));
}

/** @param {unknown} value */
export const formatAmount = (value) => formatNumber(value, { minimumFractionDigits: 2, maximumFractionDigits: 8 });

/** @param {unknown} value */
export const formatVen = (value) => `${formatAmount(value)} Ven`;

/**
 * Text that is no time stays as it was written.
 * @type {(value: unknown, options: Intl.DateTimeFormatOptions) => string}
 */
export function formatMoment(value, options) {
  const parsed = moment(value);
  if (!parsed) return text(value);
  const { date, floating } = parsed;
  return localized((locale, zone) => date.toLocaleString(locale, { ...options, timeZone: floating ? "UTC" : zone }));
}

/**
 * Names the year unless it is this one.
 * @type {(value: unknown, options?: Intl.DateTimeFormatOptions) => string}
 */
export function formatDate(value, options = {}) {
  const [year, thisYear] = [value, new Date().toISOString()].map((time) => formatMoment(time, { year: "numeric" }));
  return formatMoment(value, { ...DATE, year: year === thisYear ? undefined : "numeric", ...options });
}

/** @type {(value: unknown, options?: Intl.DateTimeFormatOptions) => string} */
export const formatDateTime = (value, options = {}) =>
  formatDate(value, { ...(moment(value)?.hasTime ? TIME : {}), ...options });

/**
 * `current_amount` as "Current amount".
 * @param {string} key
 */
export const formatKey = (key) => key.replaceAll("_", " ").replace(/^./, (first) => first.toUpperCase());

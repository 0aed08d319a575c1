// Numbers and times, in the host's locale and time zone.

import { host } from "./host.js";
import { moment, number, text } from "./values.js";

/** @type {Intl.DateTimeFormatOptions} */
const DATE = { day: "numeric", month: "short" };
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

const MAX_DECIMALS = 12;

/**
 * Keeps the decimal places that were written, so that `"0.1070"` lines up with the rates around it.
 * @type {(value: unknown, options?: Intl.NumberFormatOptions) => string}
 */
export function formatNumber(value, options) {
  const parsed = number(value);
  const written = Math.min(/\.(\d+)/.exec(text(value))?.[1]?.length ?? 0, MAX_DECIMALS);
  const digits = options ?? { minimumFractionDigits: written, maximumFractionDigits: MAX_DECIMALS };
  return parsed === undefined ? text(value) : localized((locale) => parsed.toLocaleString(locale, digits));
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
 * The option that names a time's year, unless it is this one.
 * @type {(value: unknown) => Intl.DateTimeFormatOptions}
 */
export function otherYear(value) {
  const [year, thisYear] = [value, new Date().toISOString()].map((time) => formatMoment(time, { year: "numeric" }));
  return year === thisYear ? {} : { year: "numeric" };
}

/** @type {(value: unknown, options?: Intl.DateTimeFormatOptions) => string} */
export const formatDate = (value, options = {}) => formatMoment(value, { ...DATE, ...otherYear(value), ...options });

/** @type {(value: unknown, options?: Intl.DateTimeFormatOptions) => string} */
export const formatDateTime = (value, options = {}) =>
  formatDate(value, { ...(moment(value)?.hasTime ? TIME : {}), ...options });

/**
 * `current_amount` as "Current amount".
 * @param {string} key
 */
export const formatKey = (key) => key.replaceAll("_", " ").replace(/^./, (first) => first.toUpperCase());

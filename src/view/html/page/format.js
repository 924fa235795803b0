/** @import { Measure } from "./data.js" */

/** At three figures, this much of a unit is shown as 1. */
const ROUNDS_UP = 0.9995;

/** @type {Record<string, [number, string][]>} */
const UNITS = {
  ns: [
    [1e9, " s"],
    [1e6, " ms"],
    [1e3, " µs"],
    [1, " ns"],
  ],
  count: [
    [1e12, " T"],
    [1e9, " G"],
    [1e6, " M"],
    [1e3, " k"],
    [1, ""],
  ],
};

/**
 * @param {number} part
 * @param {number} whole
 */
export function formatShare(part, whole) {
  const percent = whole ? (100 * part) / whole : 0;
  return percent > 0 && percent < 0.05 ? "<0.1%" : `${percent.toFixed(1)}%`;
}

/**
 * @param {number} value
 * @param {Measure["unit"]} unit
 */
export function formatAmount(value, unit) {
  if (unit === "share") return formatShare(value, 1);
  if (!value) return "0";
  const [size, suffix] =
    UNITS[unit].find(([least]) => value >= least * ROUNDS_UP) ?? UNITS[unit][UNITS[unit].length - 1];
  return `${Number((value / size).toPrecision(3))}${suffix}`;
}

/**
 * @param {number} value
 * @param {Measure["unit"]} unit
 */
export function formatChange(value, unit) {
  return (value > 0 ? "+" : value < 0 ? "−" : "") + formatAmount(Math.abs(value), unit);
}

/** @param {number} count */
export const formatCount = (count) => Math.round(count).toLocaleString("en");

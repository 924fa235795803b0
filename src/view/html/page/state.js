/* The view, which lives in the URL so that a link or the Back button restores it. */
import { AFTER } from "./data.js";

/** @import { Data } from "./data.js" */

/**
 * @typedef {object} State
 * @property {number} measure
 * @property {number[]} threads None means all.
 * @property {number[]} range From and to, in microseconds; empty for all the time.
 * @property {boolean} inverted
 * @property {number[]} zoom The labels on the way to the box that fills the width.
 * @property {string} search
 * @property {number} selected A label, or 0.
 * @property {string} sort
 * @property {string} theme "light", "dark", or "" for the system's.
 *
 * @typedef {(changes: Partial<State>, options?: {replace: boolean}) => void} Update
 */

/**
 * A URL may have been edited, or made for another profile, so anything out of range is dropped.
 * @param {string} hash
 * @param {Data} data
 * @returns {State}
 */
export function parseState(hash, data) {
  const fields = new URLSearchParams(hash.slice(1));
  /** @type {(name: string, limit: number) => number[]} */
  const numbers = (name, limit) =>
    (fields.get(name)?.match(/\d+/g) ?? []).map(Number).filter((value) => value < limit);
  const [from, to] = numbers("range", data.samples.time.length ? Infinity : 0);
  return {
    measure: numbers("measure", data.measures.length)[0] ?? (data.isComparison ? AFTER : 0),
    threads: numbers("threads", data.threads.length),
    range: from < to ? [from, to] : [],
    inverted: fields.get("inverted") === "true",
    zoom: numbers("zoom", data.labels.length),
    search: fields.get("search") ?? "",
    selected: numbers("selected", data.labels.length)[0] ?? 0,
    sort: fields.get("sort") ?? "self",
    theme: fields.get("theme") ?? "",
  };
}

/** @param {State[keyof State]} value */
const fieldText = (value) => (Array.isArray(value) ? value.join("-") : String(value));

/**
 * The names of the fields that differ.
 * @param {State} state
 * @param {State | null} other
 */
export function changedFields(state, other) {
  const names = /** @type {(keyof State)[]} */ (Object.keys(state));
  return names.filter((name) => !other || fieldText(state[name]) !== fieldText(other[name]));
}

/**
 * @param {State} state
 * @param {Data} data
 */
export function formatState(state, data) {
  const names = changedFields(state, parseState("", data));
  return `#${new URLSearchParams(names.map((name) => [name, fieldText(state[name])]))}`;
}

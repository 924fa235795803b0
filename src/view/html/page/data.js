/* What view/html/html.c writes into the page. Large tables are stored as columns. */

/**
 * @typedef {object} Measure Events that may be added together, or one side of a comparison.
 * @property {string} name
 * @property {"ns" | "share" | "count"} unit
 * @property {number} scale What to multiply its periods by.
 *
 * @typedef {object} Label What a box of the flame graph stands for.
 * @property {string} name
 * @property {number} library An index, or -1.
 * @property {"function" | "inlined" | "cut" | "group"} kind
 * @property {{self: Change, total: Change}} [changes] A function's, in a comparison.
 *
 * @typedef {object} Source The text around a function's sampled lines.
 * @property {number} label
 * @property {number} file
 * @property {string} path
 * @property {string} notice
 * @property {[number, string][]} lines Each with its number.
 *
 * @typedef {object} Change
 * @property {number} change
 * @property {number} margin
 * @property {boolean} significant
 *
 * @typedef {object} Data
 * @property {string} title
 * @property {{summary: string, details: [string, number][]}[]} trust One for each profile.
 * @property {Measure[]} measures
 * @property {boolean} isComparison If so, the measures are "before" and "after".
 * @property {{name: string, hue: number}[]} libraries
 * @property {Label[]} labels
 * @property {string[]} threads
 * @property {{label: number[], file: number[], line: number[]}} sites A label at one source line.
 * @property {{depth: number[], site: number[]}} nodes The tree of calls in preorder; 0 is the root.
 * @property {Tallies} tallies
 * @property {Samples} samples
 * @property {Source[]} sources
 *
 * @typedef {object} Tallies Samples with the same stack, event and thread.
 * @property {number[]} node
 * @property {number[]} measure
 * @property {number[]} thread
 * @property {number[]} waiting 1 for time spent blocked.
 * @property {number[]} samples
 * @property {number[]} period
 *
 * @typedef {object} Samples Empty where the input has no times.
 * @property {number[]} time Microseconds from the start. Stored as steps.
 * @property {number[]} tally
 * @property {number[]} period Stored as steps.
 */

export const AFTER = 1;

/** @param {number[]} column */
function addUpSteps(column) {
  for (let row = 1; row < column.length; row++) column[row] += column[row - 1];
}

/** @param {string} json */
export function parseData(json) {
  const data = /** @type {Data} */ (JSON.parse(json));
  addUpSteps(data.samples.time);
  addUpSteps(data.samples.period);
  return data;
}

/* From the chosen event, threads and time to the cost of each call. */
import { Costs } from "./tree.js";

/** @import { Data } from "./data.js" */
/** @import { State } from "./state.js" */
/** @import { Tree } from "./tree.js" */

export const NS_PER_US = 1000;

/**
 * When a sample ended. A wait lasts for its period; any other sample is an instant.
 * @param {Data} data
 * @param {number} sample
 */
export function sampleEnd({ samples, tallies }, sample) {
  const isWait = tallies.waiting[samples.tally[sample]];
  return samples.time[sample] + (isWait ? samples.period[sample] / NS_PER_US : 0);
}

/**
 * The tallies' weights within a range of time.
 * @param {Data} data
 * @param {number[]} range
 */
function weighRange(data, [from, to]) {
  const { time, tally, period } = data.samples;
  const weights = {
    period: new Float64Array(data.tallies.node.length),
    samples: new Float64Array(data.tallies.node.length),
  };
  for (let sample = 0; sample < time.length; sample++) {
    const start = time[sample];
    const end = sampleEnd(data, sample);
    if (end < from || start >= to) continue;
    const part = end > start ? (Math.min(end, to) - Math.max(start, from)) / (end - start) : 1;
    weights.period[tally[sample]] += period[sample] * part;
    weights.samples[tally[sample]]++;
  }
  return weights;
}

/**
 * @param {Data} data
 * @param {Tree} tree
 * @param {Pick<State, "measure" | "threads" | "range">} choice
 */
export function select(data, tree, { measure, threads, range }) {
  const { tallies } = data;
  const weights = range.length ? weighRange(data, range) : tallies;
  const chosenThreads = new Set(threads);
  const self = new Float64Array(tree.size);
  let samples = 0;
  for (let tally = 0; tally < tallies.node.length; tally++) {
    if (tallies.measure[tally] !== measure) continue;
    if (threads.length && !chosenThreads.has(tallies.thread[tally])) continue;
    self[tallies.node[tally]] += weights.period[tally] * data.measures[measure].scale;
    samples += weights.samples[tally];
  }
  return { costs: new Costs(tree, self), samples };
}

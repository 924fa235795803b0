/* Everything that the panels show, worked out from the data and the state. */
import { Box } from "./boxes.js";
import { AFTER } from "./data.js";
import { formatAmount, formatShare } from "./format.js";
import { matcher } from "./search.js";
import { select } from "./selection.js";
import { changedFields } from "./state.js";

/** @import { Data } from "./data.js" */
/** @import { State } from "./state.js" */
/** @import { Costs, Tree } from "./tree.js" */

/**
 * @param {Data} data
 * @param {Tree} tree
 * @param {State} state
 */
function weigh(data, tree, state) {
  const { costs, samples } = select(data, tree, state);
  const other = data.isComparison ? select(data, tree, { ...state, measure: 1 - state.measure }).costs : null;
  return { costs, other, samples, byLabel: costs.sumBy(data.labels.length, (node) => tree.label[node]) };
}

/**
 * @param {Data} data
 * @param {Costs} costs
 * @param {string} query
 */
function findMatches(data, costs, query) {
  if (!query) return null;
  const matches = matcher(query);
  const labels = data.labels.map(({ name }, label) => label > 0 && matches(name));
  return { labels, cost: costs.sumBy(1, (node) => (labels[costs.tree.label[node]] ? 0 : -1)).total[0] };
}

export class View {
  /**
   * @param {Data} data
   * @param {Tree} tree
   * @param {State} state
   * @param {View | null} previous What has not changed since then is reused.
   */
  constructor(data, tree, state, previous) {
    this.data = data;
    this.state = state;
    this.changedNames = changedFields(state, previous?.state ?? null);
    this.hasNewCosts = this.changed("measure", "threads", "range");
    const kept = this.hasNewCosts ? null : previous;
    /** @type {ReturnType<weigh>} */
    this.weights = kept?.weights ?? weigh(data, tree, state);
    const { costs, other } = this.weights;
    /** @type {Box} */
    this.root =
      kept && !this.changed("inverted") ? kept.root : Box.root({ costs, other, inverted: state.inverted });
    /** @type {ReturnType<findMatches>} */
    this.matches = kept && !this.changed("search") ? kept.matches : findMatches(data, costs, state.search);
    this.unit = data.measures[state.measure].unit;
  }

  /** @param {(keyof State)[]} names */
  changed(...names) {
    return names.some((name) => this.changedNames.includes(name));
  }

  /** @param {number} cost */
  amount(cost) {
    return formatAmount(cost, this.unit);
  }

  /** @param {number} cost */
  share(cost) {
    return formatShare(cost, this.weights.costs.whole);
  }

  /** @param {number} label */
  library(label) {
    return this.data.libraries[this.data.labels[label].library] ?? null;
  }

  /**
   * In a comparison, how much a box grew.
   * @param {Box} box
   */
  growth(box) {
    return (box.value - box.otherValue) * (this.state.measure === AFTER ? 1 : -1);
  }
}

/* The boxes of a flame graph. The tree has a node for each source line, and can have millions; a box
 * gathers the nodes of one function, and finds its children only when it is wide enough to show them. */

/** @import { Costs } from "./tree.js" */

/**
 * @typedef {object} Graph
 * @property {Costs} costs
 * @property {Costs | null} other The other side of a comparison.
 * @property {boolean} inverted Sampled functions first, and their callers below.
 */

export class Box {
  /**
   * @param {Graph} graph
   * @param {Box | null} parent
   * @param {number} label
   */
  constructor(graph, parent, label) {
    this.graph = graph;
    this.parent = parent;
    this.label = label;
    /** @type {number} */
    this.depth = parent ? parent.depth + 1 : 0;
    /** Where it starts, in the units of `value`. */
    this.start = 0;
    this.value = 0;
    this.otherValue = 0;
    /** @type {number[]} */
    this.nodes = [];
    /** For each of `nodes`, the node whose cost it carries. @type {number[]} */
    this.origins = [];
    /** @type {Box[] | null} */
    this.knownChildren = null;
  }

  /** @param {Graph} graph */
  static root(graph) {
    const root = new Box(graph, null, 0);
    root.nodes = [0];
    root.value = graph.costs.whole;
    root.otherValue = graph.other?.whole ?? 0;
    return root;
  }

  /** @param {(node: number, origin: number) => void} visit */
  eachNodeBelow(visit) {
    const { size, parent, end } = this.graph.costs.tree;
    if (!this.graph.inverted) {
      for (const node of this.nodes)
        for (let child = node + 1; child < end[node]; child = end[child]) visit(child, child);
    } else if (this.parent) {
      this.nodes.forEach((node, index) => parent[node] > 0 && visit(parent[node], this.origins[index]));
    } else {
      for (let node = 1; node < size; node++) visit(node, node);
    }
  }

  findChildren() {
    const { costs, other, inverted } = this.graph;
    const values = inverted ? costs.self : costs.total;
    const otherValues = inverted ? other?.self : other?.total;
    /** @type {Map<number, Box>} */
    const byLabel = new Map();
    this.eachNodeBelow((node, origin) => {
      if (!values[origin] && !otherValues?.[origin]) return;
      const label = costs.tree.label[node];
      let box = byLabel.get(label);
      if (!box) byLabel.set(label, (box = new Box(this.graph, this, label)));
      box.nodes.push(node);
      box.origins.push(origin);
      box.value += values[origin];
      box.otherValue += otherValues?.[origin] ?? 0;
    });
    const children = [...byLabel.values()].filter((box) => box.value).sort((a, b) => b.value - a.value);
    let start = this.start;
    for (const child of children) {
      child.start = start;
      start += child.value;
    }
    return children;
  }

  /** Widest first. @returns {Box[]} */
  get children() {
    return (this.knownChildren ??= this.findChildren());
  }

  /** From the root down to this box. */
  get lineage() {
    const boxes = [];
    for (let box = /** @type {Box | null} */ (this); box; box = box.parent) boxes.push(box);
    return boxes.reverse();
  }

  /** The labels that lead here from the root. */
  get path() {
    return this.lineage.slice(1).map((box) => box.label);
  }

  /**
   * Follows a path as far as it exists.
   * @param {number[]} path
   */
  descend(path) {
    let box = /** @type {Box} */ (this);
    for (const label of path) {
      const child = box.children.find((candidate) => candidate.label === label);
      if (!child) break;
      box = child;
    }
    return box;
  }
}

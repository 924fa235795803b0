/** @import { Data } from "./data.js" */

/** The tree of calls as flat arrays. In preorder, a node's subtree is the range from it to its `end`. */
export class Tree {
  /** @param {Data} data */
  constructor({ nodes, sites }) {
    this.size = nodes.site.length;
    this.site = Int32Array.from(nodes.site);
    this.label = new Int32Array(this.size);
    this.parent = new Int32Array(this.size);
    this.end = new Int32Array(this.size);
    const path = [0];
    for (let node = 0; node < this.size; node++) {
      const depth = nodes.depth[node];
      this.label[node] = sites.label[this.site[node]];
      this.parent[node] = depth ? path[depth - 1] : -1;
      path[depth] = node;
    }
    for (let node = this.size - 1; node >= 0; node--) {
      this.end[node] ||= node + 1;
      if (node) this.end[this.parent[node]] ||= this.end[node];
    }
  }
}

/** What each node of a tree costs, for one choice of samples. */
export class Costs {
  /**
   * @param {Tree} tree
   * @param {Float64Array} self
   */
  constructor(tree, self) {
    this.tree = tree;
    this.self = self;
    this.total = self.slice();
    for (let node = tree.size - 1; node > 0; node--) this.total[tree.parent[node]] += this.total[node];
    this.whole = this.total[0];
  }

  /**
   * Adds nodes up by a key. A sample counts once in a key's total, however often recursion repeats it.
   * @param {number} keyCount
   * @param {(node: number) => number} keyOf Negative to leave a node out.
   */
  sumBy(keyCount, keyOf) {
    const { size, end } = this.tree;
    const self = new Float64Array(keyCount);
    const total = new Float64Array(keyCount);
    const countedUntil = new Int32Array(keyCount);
    for (let node = 1; node < size; node = this.total[node] ? node + 1 : end[node]) {
      const key = keyOf(node);
      if (key < 0) continue;
      self[key] += this.self[node];
      if (node >= countedUntil[key]) {
        total[key] += this.total[node];
        countedUntil[key] = end[node];
      }
    }
    return { self, total };
  }
}

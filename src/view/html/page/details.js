/* One function: its callers, its callees and its source. */
import { barCell, byId, element } from "./dom.js";
import { functionName } from "./functions.js";

/** @import { Source } from "./data.js" */
/** @import { Update } from "./state.js" */
/** @import { View } from "./view.js" */

const MOST_NEIGHBOURS = 50;

/**
 * The cost of the calls between a function and each of its callers, or each of its callees.
 * @param {View} view
 * @param {number} label
 * @param {"callers" | "callees"} side
 */
function neighbourCosts({ data, weights }, label, side) {
  const { parent, label: labelOf } = weights.costs.tree;
  /** @type {(node: number) => number} */
  const neighbour =
    side === "callers"
      ? (node) => (labelOf[node] === label && parent[node] ? labelOf[parent[node]] : -1)
      : (node) => (labelOf[parent[node]] === label ? labelOf[node] : -1);
  return weights.costs.sumBy(data.labels.length, neighbour).total;
}

/**
 * @param {View} view
 * @param {number} label
 * @param {"callers" | "callees"} side
 * @param {Update} update
 */
function showNeighbours(view, label, side, update) {
  const costs = neighbourCosts(view, label, side);
  const neighbours = [...costs.keys()].filter((other) => costs[other]).sort((a, b) => costs[b] - costs[a]);
  const rows = neighbours.slice(0, MOST_NEIGHBOURS).map((other) => {
    const link = element("button", "link", functionName(view, other));
    link.addEventListener("click", () => update({ selected: other }));
    const share = barCell(view.share(costs[other]), costs[other] / view.weights.byLabel.total[label]);
    return element("tr", "", share, element("td", "name", link));
  });
  const hidden = neighbours.length - rows.length;
  if (hidden || !rows.length) {
    const note = element("td", "muted", hidden ? `and ${hidden} more` : "none");
    note.colSpan = 2;
    rows.push(element("tr", "", note));
  }
  byId(side).replaceChildren(...rows);
}

/**
 * @param {View} view
 * @param {Source} source
 */
function sourceListing(view, source) {
  const { sites } = view.data;
  const { costs, byLabel } = view.weights;
  const rowOfLine = new Map(source.lines.map(([line], row) => [line, row]));
  const rowOfSite = sites.label.map((label, site) =>
    label === source.label && sites.file[site] === source.file ? (rowOfLine.get(sites.line[site]) ?? -1) : -1,
  );
  const { total } = costs.sumBy(source.lines.length, (node) => rowOfSite[costs.tree.site[node]]);
  const highest = Math.max(...total);
  const rows = source.lines.map(([line, text], row) => {
    const follows = !row || source.lines[row - 1][0] === line - 1;
    const made = element(
      "tr",
      follows ? "" : "after-gap",
      element("td", "number", total[row] ? view.share(total[row]) : ""),
      element("td", "number muted", String(line)),
      element("td", "code", text),
    );
    made.classList.toggle("hottest", total[row] === highest);
    made.style.setProperty("--heat", String(Math.sqrt(total[row] / byLabel.total[source.label] || 0)));
    return made;
  });
  return [
    element("h3", "path", source.path),
    ...(source.notice ? [element("p", "notice", source.notice)] : []),
    element("table", "listing", ...rows),
  ];
}

/** @param {Element} node */
function middleOf(node) {
  const { top, height } = node.getBoundingClientRect();
  return top + height / 2;
}

/**
 * @param {View} view
 * @param {number} label
 * @param {Update} update
 */
export function showDetails(view, label, update) {
  byId("details-body").hidden = !label;
  if (!label) return;
  const { self, total } = view.weights.byLabel;
  byId("details-name").replaceChildren(functionName(view, label));
  byId("details-cost").textContent = `self ${view.share(self[label])} · total ${view.share(total[label])}`;
  showNeighbours(view, label, "callers", update);
  showNeighbours(view, label, "callees", update);
  const sources = view.data.sources.filter((source) => source.label === label);
  byId("source").replaceChildren(...sources.flatMap((source) => sourceListing(view, source)));
  const hottest = byId("source").querySelector("tr.hottest");
  if (hottest) byId("source").scrollTop += middleOf(hottest) - middleOf(byId("source"));
}

/* The table of functions. */
import { barCell, byId, dot, element } from "./dom.js";
import { formatChange, formatCount } from "./format.js";

/** @import { Update } from "./state.js" */
/** @import { View } from "./view.js" */

const ROWS_AT_A_TIME = 100;

/**
 * A function's name, after a dot in its library's colour.
 * @param {View} view
 * @param {number} label
 */
export function functionName(view, label) {
  const { name, kind } = view.data.labels[label];
  const text = element("span", "", name);
  // In a comparison, colours mean something else.
  if (!view.data.isComparison) text.prepend(dot(view.library(label)?.hue));
  if (kind === "inlined") text.append(element("span", "tag", "inlined"));
  text.title = name;
  return text;
}

/**
 * @param {View} view
 * @param {number} label
 * @param {"self" | "total"} which
 */
function costCells(view, label, which) {
  const { byLabel, costs } = view.weights;
  const cost = byLabel[which][label];
  const share = barCell(cost ? view.share(cost) : "", cost / costs.whole);
  const change = view.data.labels[label].changes?.[which];
  if (!change) return [share, element("td", "number muted", cost ? view.amount(cost) : "")];
  const verdict = change.significant ? (change.change > 0 ? "grew" : "shrank") : "muted";
  const text = `${formatChange(change.change, view.unit)} ± ${view.amount(change.margin)}`;
  return [share, element("td", `number ${verdict}`, change.change ? text : "")];
}

/** @param {View} view */
function sortedLabels({ data, state, matches, weights }) {
  const { labels } = data;
  const { self, total } = weights.byLabel;
  const listed = [...labels.keys()].filter(
    (label) =>
      (total[label] || labels[label].changes) &&
      ["function", "inlined"].includes(labels[label].kind) &&
      (!matches || matches.labels[label]),
  );
  if (state.sort === "name") return listed.sort((a, b) => (labels[a].name < labels[b].name ? -1 : 1));
  const which = state.sort === "total" ? "total" : "self";
  /** @param {number} label */
  const size = (label) => Math.abs(labels[label].changes?.[which].change ?? weights.byLabel[which][label]);
  return listed.sort((a, b) => size(b) - size(a) || total[b] - total[a] || self[b] - self[a]);
}

export class FunctionTable {
  /**
   * @param {View} view
   * @param {Update} update
   */
  constructor(view, update) {
    this.view = view;
    this.update = update;
    this.window = byId("functions");
    this.body = byId("function-rows");
    this.sortButtons = this.window.querySelectorAll("button");
    /** @type {number[]} */
    this.labels = [];

    for (const button of this.sortButtons)
      button.addEventListener("click", () => update({ sort: button.value }));
    this.window.addEventListener("keydown", (event) => this.press(event));
    this.window.addEventListener("scroll", () => {
      const { scrollTop, scrollHeight, clientHeight } = this.window;
      if (scrollTop + 2 * clientHeight > scrollHeight) this.addRows();
    });
  }

  /** The function whose details are shown: the selected one, or else the first. */
  get current() {
    return this.view.state.selected || (this.labels[0] ?? 0);
  }

  /** @param {View} view */
  show(view) {
    this.view = view;
    if (view.hasNewCosts || view.changed("search", "sort")) {
      this.labels = sortedLabels(view);
      this.body.replaceChildren();
      this.window.scrollTop = 0;
      this.addRows();
      byId("function-count").textContent = formatCount(this.labels.length);
      for (const button of this.sortButtons) button.ariaPressed = String(button.value === view.state.sort);
    }
    this.body.querySelector(".current")?.classList.remove("current");
    const row = this.body.children[this.labels.indexOf(this.current)];
    row?.classList.add("current");
    if (view.changed("selected") && view.state.selected) row?.scrollIntoView({ block: "nearest" });
  }

  addRows() {
    const { view } = this;
    const first = this.body.childElementCount;
    for (const label of this.labels.slice(first, first + ROWS_AT_A_TIME)) {
      const row = element(
        "tr",
        label === this.current ? "current" : "",
        ...costCells(view, label, "self"),
        ...costCells(view, label, "total"),
        element("td", "name", functionName(view, label)),
        element("td", "library muted", view.library(label)?.name ?? ""),
      );
      row.addEventListener("click", () => this.update({ selected: label }));
      this.body.append(row);
    }
  }

  /** @param {KeyboardEvent} event */
  press(event) {
    const step = { ArrowUp: -1, ArrowDown: 1 }[event.key];
    if (!step) return;
    event.preventDefault();
    const selected = this.labels[this.labels.indexOf(this.current) + step];
    if (selected) this.update({ selected }, { replace: true });
  }
}

/* The header, the flame graph's toolbar and the keys that work everywhere. */
import { byId, dot, element } from "./dom.js";
import { formatAmount, formatCount } from "./format.js";
import { GREW_HUE, SHRANK_HUE } from "./paint.js";
import { NS_PER_US } from "./selection.js";

/** @import { Data } from "./data.js" */
/** @import { Update } from "./state.js" */
/** @import { View } from "./view.js" */

const MOST_LEGEND_ENTRIES = 6;

/** @param {Data} data */
function showTrust({ trust, measures }) {
  byId("trust-summary").textContent = trust[trust.length - 1].summary;
  const parts = trust.flatMap(({ details }, side) => {
    const rows = details.map(([text, count]) =>
      element("tr", "", element("td", "number", formatCount(count)), element("td", "", text)),
    );
    return [
      element("h3", "", trust.length > 1 ? measures[side].name : "Samples"),
      element("table", "", ...rows),
    ];
  });
  byId("trust-details").replaceChildren(...parts);
}

/** @param {Data} data */
function showLegend({ isComparison, libraries, labels }) {
  const keys = isComparison
    ? [
        { name: "grew", hue: GREW_HUE },
        { name: "shrank", hue: SHRANK_HUE },
      ]
    : libraries.slice(0, MOST_LEGEND_ENTRIES);
  const entries = keys.map(({ name, hue }) => element("span", "", dot(hue), name));
  if (isComparison) entries.push(element("span", "", dot(), "within noise"));
  if (labels.some(({ kind }) => kind === "inlined")) entries.push(element("i", "", "inlined"));
  byId("legend").replaceChildren(...entries);
}

/** @param {View} view */
function describeSelection({ state, weights, unit }) {
  const parts = [`${formatCount(weights.samples)} samples`];
  if (unit !== "share") parts.push(formatAmount(weights.costs.whole, unit));
  if (state.threads.length)
    parts.push(state.threads.length > 1 ? `${state.threads.length} threads` : "1 thread");
  if (state.range.length)
    parts.push(state.range.map((time) => formatAmount(time * NS_PER_US, "ns")).join(" to "));
  return parts.join(" · ");
}

export class Controls {
  /**
   * @param {View} view
   * @param {Update} update
   */
  constructor(view, update) {
    const { data } = view;
    this.view = view;
    this.update = update;
    this.search = /** @type {HTMLInputElement} */ (byId("search"));
    this.measure = /** @type {HTMLSelectElement} */ (byId("measure"));
    this.prefersDark = matchMedia("(prefers-color-scheme: dark)");

    document.title = `${data.title} – hotline`;
    byId("title").textContent = data.title;
    this.measure.append(...data.measures.map(({ name }) => new Option(name)));
    this.measure.disabled = data.measures.length < 2;
    showTrust(data);
    showLegend(data);

    this.measure.addEventListener("change", () => update({ measure: this.measure.selectedIndex }));
    this.search.addEventListener("input", () => update({ search: this.search.value }, { replace: true }));
    byId("top-down").addEventListener("click", () => this.invert(false));
    byId("inverted").addEventListener("click", () => this.invert(true));
    byId("reset").addEventListener("click", () => update({ zoom: [], range: [], threads: [], search: "" }));
    byId("theme").addEventListener("click", () => this.switchTheme());
    document.addEventListener("keydown", (event) => this.press(event));
  }

  /** @param {View} view */
  show(view) {
    this.view = view;
    const { state, matches } = view;
    document.documentElement.dataset.theme = state.theme || (this.prefersDark.matches ? "dark" : "light");
    this.measure.selectedIndex = state.measure;
    if (this.search.value !== state.search) this.search.value = state.search;
    byId("matched").textContent = matches ? `${view.share(matches.cost)} matched` : "";
    byId("selection").textContent = describeSelection(view);
    byId("top-down").ariaPressed = String(!state.inverted);
    byId("inverted").ariaPressed = String(state.inverted);
    byId("reset").hidden = ![state.zoom, state.range, state.threads, state.search].some(
      ({ length }) => length,
    );
  }

  /** @param {boolean} inverted */
  invert(inverted) {
    if (inverted !== this.view.state.inverted) this.update({ inverted, zoom: [] });
  }

  switchTheme() {
    const isDark = document.documentElement.dataset.theme === "dark";
    this.update({ theme: isDark ? "light" : "dark" }, { replace: true });
  }

  /** Undoes one kind of narrowing at each press. */
  stepBack() {
    const { search, zoom } = this.view.state;
    if (search) this.update({ search: "" });
    else if (zoom.length) this.update({ zoom: [] });
    else this.update({ range: [], threads: [], selected: 0 });
  }

  /** @param {KeyboardEvent} event */
  press(event) {
    if (event.ctrlKey || event.metaKey || event.altKey || document.querySelector(":popover-open")) return;
    if (event.target === this.search) {
      if (event.key === "Enter" || event.key === "Escape") byId("flame").focus();
      if (event.key !== "Escape") return;
    }
    /** @type {Record<string, () => void>} */
    const actions = {
      "/": () => this.search.focus(),
      "?": () => byId("help").showPopover(),
      f: () => byId("functions").focus(),
      g: () => byId("flame").focus(),
      l: () => byId("tracks").focus(),
      i: () => this.invert(!this.view.state.inverted),
      t: () => this.switchTheme(),
      Escape: () => this.stepBack(),
    };
    if (!actions[event.key]) return;
    event.preventDefault();
    actions[event.key]();
  }
}

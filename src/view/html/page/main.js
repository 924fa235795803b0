/* Every change goes one way: a panel updates the state, the state makes a view, and all panels show it. */
import { Controls } from "./controls.js";
import { parseData } from "./data.js";
import { showDetails } from "./details.js";
import { byId } from "./dom.js";
import { FlameGraph } from "./flame.js";
import { FunctionTable } from "./functions.js";
import { formatState, parseState } from "./state.js";
import { Timeline } from "./timeline.js";
import { Tree } from "./tree.js";
import { View } from "./view.js";

/** @import { Update } from "./state.js" */

function main() {
  const data = parseData(byId("data").textContent ?? "");
  const tree = new Tree(data);
  let view = new View(data, tree, parseState(location.hash, data), null);
  let detailed = 0;

  /** @type {Update} */
  const update = (changes, options) => {
    const hash = formatState({ ...view.state, ...changes }, data);
    history[options?.replace ? "replaceState" : "pushState"](null, "", hash);
    follow(hash);
  };
  const table = new FunctionTable(view, update);
  const controls = new Controls(view, update);
  const panels = [controls, new Timeline(view, update), new FlameGraph(view, update), table];

  function render() {
    for (const panel of panels) panel.show(view);
    if (view.hasNewCosts || table.current !== detailed) showDetails(view, (detailed = table.current), update);
  }

  /** @param {string} hash */
  function follow(hash) {
    view = new View(data, tree, parseState(hash, data), view);
    render();
  }

  addEventListener("hashchange", () => follow(location.hash));
  controls.prefersDark.addEventListener("change", () => {
    view = new View(data, tree, view.state, null);
    render();
  });
  render();
  byId("flame").focus();
  performance.mark("ready");
}

main();

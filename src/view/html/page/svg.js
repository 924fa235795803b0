/* Zoom and search for the SVG flame graph. Its boxes are in preorder, each an svg element that clips its name. */
import { byId } from "./dom.js";
import { formatShare } from "./format.js";
import { matcher } from "./search.js";

/** @typedef {{node: Element, name: string, x: number, width: number, y: number}} SvgBox In percent, but for `y`. */

const NARROWEST_NAMED_PERCENT = 2;
/** Positions are rounded, so a child may stick out of its parent by this much. */
const ROUNDING = 1e-3;

/**
 * @param {Element} node
 * @returns {SvgBox}
 */
function readBox(node) {
  const [x, width, y] = ["x", "width", "y"].map((name) => parseFloat(node.getAttribute(name) ?? ""));
  return { node, name: node.querySelector("text")?.textContent ?? "", x, width, y };
}

/**
 * @param {SvgBox[]} boxes
 * @param {SvgBox} target
 */
function zoom(boxes, target) {
  for (const { node, x, width } of boxes) {
    const left = Math.max(x, target.x);
    const overlap = Math.min(x + width, target.x + target.width) - left;
    const shownWidth = (100 * overlap) / target.width;
    node.classList.toggle("hidden", overlap < ROUNDING);
    if (overlap < ROUNDING) continue;
    node.classList.toggle("narrow", shownWidth < NARROWEST_NAMED_PERCENT);
    node.setAttribute("x", `${(100 * (left - target.x)) / target.width}%`);
    node.setAttribute("width", `${shownWidth}%`);
  }
  byId("reset").classList.toggle("hidden", target === boxes[0]);
}

/**
 * @param {SvgBox[]} boxes
 * @param {string} query
 */
function search(boxes, query) {
  const matches = matcher(query);
  let matched = 0;
  let countedY = Infinity;
  for (const box of boxes) {
    const isMatch = box !== boxes[0] && matches(box.name);
    box.node.classList.toggle("dimmed", query !== "" && !isMatch);
    if (box.y <= countedY) countedY = isMatch ? box.y : Infinity;
    if (isMatch && box.y === countedY) matched += box.width;
  }
  const bound = "pruned" in byId("boxes").dataset ? "at least " : "";
  byId("search").textContent = query
    ? `${query}: ${bound}${formatShare(matched, 100)} matched`
    : "Search ( / )";
}

function main() {
  const boxes = [...byId("boxes").children].map(readBox);
  const ask = () => search(boxes, prompt("Search for text or a regular expression") ?? "");
  for (const box of boxes) box.node.addEventListener("click", () => zoom(boxes, box));
  byId("reset").addEventListener("click", () => zoom(boxes, boxes[0]));
  byId("search").addEventListener("click", ask);
  byId("search").classList.remove("hidden");
  addEventListener("keydown", ({ key }) => {
    if (key === "/") ask();
    if (key !== "Escape") return;
    search(boxes, "");
    zoom(boxes, boxes[0]);
  });
}

main();

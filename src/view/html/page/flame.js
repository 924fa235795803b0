/* The flame graph: a canvas the size of its window, which draws only the rows scrolled into view. */
import { byId, element, prepareCanvas } from "./dom.js";
import { formatChange } from "./format.js";
import { Painter, ROW_HEIGHT } from "./paint.js";

/** @import { Box } from "./boxes.js" */
/** @import { Update } from "./state.js" */
/** @import { View } from "./view.js" */
/** @typedef {{box: Box | null, x: number, width: number}} Placed No box means many narrow ones. */

const NARROWEST_BOX = 1;
const TOOLTIP_GAP = 14;

/**
 * The boxes to draw in each row, when `zoomed` fills the width.
 * @param {Box} zoomed
 * @param {number} width
 */
function layOut(zoomed, width) {
  const scale = width / zoomed.value;
  /** @type {Placed[][]} */
  const rows = zoomed.lineage.map((box) => [{ box, x: 0, width }]);
  for (let row = rows[zoomed.depth]; row.length; rows.push(row)) {
    row = row.flatMap(({ box }) => {
      const children = box?.children ?? [];
      /** @type {Placed[]} */
      const placed = [];
      for (const child of children) {
        const x = (child.start - zoomed.start) * scale;
        if (child.value * scale < NARROWEST_BOX) {
          const last = children[children.length - 1];
          placed.push({ box: null, x, width: (last.start + last.value - child.start) * scale });
          break;
        }
        placed.push({ box: child, x, width: child.value * scale });
      }
      return placed;
    });
  }
  return rows;
}

/**
 * @param {View} view
 * @param {Box} box
 */
function describeBox(view, box) {
  const { name, kind } = view.data.labels[box.label];
  const facts = [`${view.share(box.value)} · ${view.amount(box.value)}`];
  if (view.data.isComparison) facts.push(formatChange(view.growth(box), view.unit));
  const origin = [view.library(box.label)?.name, kind === "inlined" && "inlined"].filter(Boolean);
  return { name, facts: facts.join(" · "), origin: origin.join(" · ") };
}

export class FlameGraph {
  /**
   * @param {View} view
   * @param {Update} update
   */
  constructor(view, update) {
    this.view = view;
    this.update = update;
    this.window = byId("flame");
    this.canvas = /** @type {HTMLCanvasElement} */ (byId("flame-canvas"));
    this.tooltip = byId("tooltip");
    /** @type {Placed[][]} */
    this.rows = [];
    /** The box that the keyboard is on. */
    this.cursor = view.root;

    this.window.addEventListener("scroll", () => this.draw());
    this.window.addEventListener("keydown", (event) => this.press(event));
    this.canvas.addEventListener("mousemove", (event) => this.hover(event));
    this.canvas.addEventListener("mouseleave", () => (this.tooltip.hidden = true));
    this.canvas.addEventListener("click", (event) => this.zoomTo(this.boxAt(event)));
    new ResizeObserver(() => this.arrange()).observe(this.window);
  }

  /** @param {View} view */
  show(view) {
    const hasMoved = view.root !== this.view.root || view.changed("zoom");
    this.view = view;
    if (hasMoved) this.cursor = view.root.descend(view.state.zoom);
    this.tooltip.hidden = true;
    this.arrange();
    if (hasMoved) this.reveal(this.cursor);
  }

  arrange() {
    const { root, state } = this.view;
    this.rows = root.value ? layOut(root.descend(state.zoom), this.window.clientWidth) : [];
    byId("flame-empty").hidden = root.value > 0;
    byId("flame-extent").style.height = `${this.rows.length * ROW_HEIGHT}px`;
    this.draw();
  }

  draw() {
    const { clientWidth, clientHeight, scrollTop } = this.window;
    const height = Math.min(clientHeight, this.rows.length * ROW_HEIGHT);
    const painter = new Painter(prepareCanvas(this.canvas, clientWidth, height), this.view);
    const first = Math.floor(scrollTop / ROW_HEIGHT);
    this.rows.slice(first, Math.ceil((scrollTop + height) / ROW_HEIGHT)).forEach((row, index) => {
      const y = (first + index) * ROW_HEIGHT - scrollTop;
      for (const { box, x, width } of row) {
        if (box) painter.box(box, x, y, width);
        else painter.crowd(x, y, width);
        if (!box?.label) continue;
        if (box === this.cursor) painter.outline(x, y, width, 2);
        else if (box.label === this.view.state.selected && width > 4) painter.outline(x, y, width, 1);
      }
    });
  }

  /** @param {MouseEvent} event */
  boxAt({ offsetX, offsetY }) {
    const row = this.rows[Math.floor((offsetY + this.window.scrollTop) / ROW_HEIGHT)];
    return row?.find(({ x, width }) => offsetX >= x && offsetX < x + width)?.box;
  }

  /** @param {MouseEvent} event */
  hover(event) {
    const { tooltip } = this;
    const box = this.boxAt(event);
    tooltip.hidden = !box;
    this.canvas.style.cursor = box ? "pointer" : "";
    if (!box) return;
    const { name, facts, origin } = describeBox(this.view, box);
    tooltip.replaceChildren(
      element("b", "", name),
      element("div", "", facts),
      element("div", "muted", origin),
    );
    const left = Math.min(event.clientX + TOOLTIP_GAP, innerWidth - tooltip.offsetWidth - TOOLTIP_GAP);
    const top = Math.min(event.clientY + TOOLTIP_GAP, innerHeight - tooltip.offsetHeight);
    tooltip.style.translate = `${left}px ${top}px`;
  }

  /** @param {Box | null | undefined} box */
  zoomTo(box) {
    if (box) this.update({ zoom: box.path, selected: box.label });
  }

  /** Scrolls so that a box and a few rows below it can be seen. @param {Box} box */
  reveal(box) {
    const top = box.depth * ROW_HEIGHT;
    const lowest = top + 4 * ROW_HEIGHT - this.window.clientHeight;
    this.window.scrollTop = Math.min(top, Math.max(this.window.scrollTop, lowest));
  }

  /** @param {Box | null | undefined} box */
  moveCursor(box) {
    if (!box) return;
    this.cursor = box;
    this.reveal(box);
    byId("announcement").textContent = Object.values(describeBox(this.view, box)).join(", ");
    this.update({ selected: box.label }, { replace: true });
  }

  /** @param {KeyboardEvent} event */
  press(event) {
    /** @type {(depth: number) => Box[]} */
    const drawnAt = (depth) => (this.rows[depth] ?? []).flatMap(({ box }) => box ?? []);
    const row = drawnAt(this.cursor.depth);
    /** @type {Record<string, () => void>} */
    const actions = {
      ArrowUp: () => this.moveCursor(this.cursor.parent),
      ArrowDown: () =>
        this.moveCursor(drawnAt(this.cursor.depth + 1).find((box) => box.parent === this.cursor)),
      ArrowLeft: () => this.moveCursor(row[row.indexOf(this.cursor) - 1]),
      ArrowRight: () => this.moveCursor(row[row.indexOf(this.cursor) + 1]),
      Enter: () => this.zoomTo(this.cursor),
      Backspace: () => this.zoomTo(this.view.root.descend(this.view.state.zoom).parent),
    };
    if (!actions[event.key] || event.altKey) return;
    event.preventDefault();
    actions[event.key]();
  }
}

/* Text from a profile enters the page only through these, as text nodes. Nothing is parsed as HTML. */

/** @param {string} id */
export function byId(id) {
  const found = document.getElementById(id);
  if (!found) throw new Error(`the page has no #${id}`);
  return found;
}

/**
 * @template {keyof HTMLElementTagNameMap} Tag
 * @param {Tag} tag
 * @param {string} className
 * @param {(Node | string)[]} children
 */
export function element(tag, className, ...children) {
  const made = document.createElement(tag);
  if (className) made.className = className;
  made.append(...children);
  return made;
}

/** @param {number} [hue] Without one, it is grey. */
export function dot(hue) {
  const made = element("span", hue === undefined ? "dot plain" : "dot");
  made.style.setProperty("--hue", String(hue));
  return made;
}

/**
 * A table cell with a bar behind its text.
 * @param {string} text
 * @param {number} fraction
 */
export function barCell(text, fraction) {
  const cell = element("td", "number bar", text);
  cell.style.setProperty("--fraction", String(fraction));
  return cell;
}

/**
 * Clears a canvas and gives it one pixel for each of the screen's. Drawing is then in CSS pixels.
 * @param {HTMLCanvasElement} canvas
 * @param {number} width
 * @param {number} height
 */
export function prepareCanvas(canvas, width, height) {
  canvas.width = Math.round(width * devicePixelRatio);
  canvas.height = Math.round(height * devicePixelRatio);
  const context = /** @type {CanvasRenderingContext2D} */ (canvas.getContext("2d"));
  context.scale(devicePixelRatio, devicePixelRatio);
  return context;
}

/** @param {string} name A custom property of page.css. */
export const themeValue = (name) => getComputedStyle(document.documentElement).getPropertyValue(name).trim();

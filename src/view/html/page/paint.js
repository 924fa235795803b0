/* How the flame graph's boxes look. */
import { themeValue } from "./dom.js";

/** @import { Box } from "./boxes.js" */
/** @import { View } from "./view.js" */

export const ROW_HEIGHT = 19;
export const GREW_HUE = 25;
export const SHRANK_HUE = 250;
const FONT_SIZE = 11.5;
const TEXT_MARGIN = 5;
const NARROWEST_NAMED = 26;
const HATCH_STEP = 7;

export class Painter {
  /**
   * @param {CanvasRenderingContext2D} context
   * @param {View} view
   */
  constructor(context, view) {
    this.context = context;
    this.view = view;
    this.lightness = Number(themeValue("--box-lightness"));
    this.chroma = Number(themeValue("--box-chroma"));
    this.faintLightness = Number(themeValue("--box-faint-lightness"));
    this.colors = { text: themeValue("--text"), muted: themeValue("--muted"), plain: themeValue("--box") };
    this.font = `${FONT_SIZE}px ${themeValue("--sans")}`;
    // This turns off ligatures, which would draw the x of "0x1f" as a multiplication sign.
    context.textRendering = "optimizeSpeed";
    context.textBaseline = "middle";
  }

  /**
   * @param {number} hue
   * @param {number} strength From 0, which is grey, to about 1.
   */
  tint(hue, strength) {
    const lightness = this.faintLightness + (this.lightness - this.faintLightness) * strength;
    return `oklch(${lightness} ${this.chroma * strength} ${hue})`;
  }

  /** @param {Box} box */
  fill(box) {
    const { data, matches, state } = this.view;
    if (matches && !matches.labels[box.label]) return this.colors.plain;
    if (data.isComparison) {
      const change = data.labels[box.label].changes;
      const isReal = change?.total.significant || (state.inverted && change?.self.significant);
      if (!isReal) return matches ? this.tint(90, 1) : this.colors.plain;
      const growth = this.view.growth(box) / Math.max(box.value, box.otherValue);
      return this.tint(growth > 0 ? GREW_HUE : SHRANK_HUE, 1.3 * Math.sqrt(Math.abs(growth)));
    }
    const library = this.view.library(box.label);
    if (!library) return this.colors.plain;
    // Neighbours from one library differ a little, so that the eye can follow a function.
    const shade = ((box.label * 7) % 11) / 10 - 0.5;
    const strength = data.labels[box.label].kind === "inlined" ? 0.55 : 1;
    return this.tint(library.hue + 10 * shade, strength - 0.16 * shade);
  }

  /**
   * @param {string} text
   * @param {number} width
   */
  shorten(text, width) {
    const fullWidth = this.context.measureText(text).width;
    if (fullWidth <= width) return text;
    let length = Math.floor((text.length * width) / fullWidth);
    while (length && this.context.measureText(`${text.slice(0, length)}…`).width > width) length--;
    return `${text.slice(0, length)}…`;
  }

  /** @type {(x: number, y: number, width: number) => void} */
  hatch(x, y, width) {
    const { context } = this;
    context.save();
    context.clip();
    context.beginPath();
    for (let left = x - ROW_HEIGHT; left < x + width; left += HATCH_STEP) {
      context.moveTo(left, y + ROW_HEIGHT);
      context.lineTo(left + ROW_HEIGHT, y);
    }
    context.lineWidth = 2;
    context.strokeStyle = this.tint(GREW_HUE, 0.7);
    context.stroke();
    context.restore();
  }

  /** @type {(box: Box, x: number, y: number, width: number) => void} */
  box(box, x, y, width) {
    const { context } = this;
    const { name, kind } = this.view.data.labels[box.label];
    context.fillStyle = this.fill(box);
    if (width < 4) return context.fillRect(x, y, Math.max(width - 0.5, 0.5), ROW_HEIGHT - 1);
    context.beginPath();
    context.roundRect(x, y, width - 1, ROW_HEIGHT - 1, 2.5);
    context.fill();
    if (kind === "cut") this.hatch(x, y, width);
    if (width < NARROWEST_NAMED) return;
    const isDimmed = this.view.matches && !this.view.matches.labels[box.label];
    context.font = kind === "inlined" ? `italic ${this.font}` : this.font;
    context.fillStyle = isDimmed ? this.colors.muted : this.colors.text;
    context.fillText(this.shorten(name, width - 2 * TEXT_MARGIN), x + TEXT_MARGIN, y + ROW_HEIGHT / 2);
  }

  /** Stands for boxes that are each too narrow to draw. @type {(x: number, y: number, width: number) => void} */
  crowd(x, y, width) {
    this.context.fillStyle = this.colors.plain;
    this.context.fillRect(x, y, width, ROW_HEIGHT - 1);
  }

  /** @type {(x: number, y: number, width: number, thickness: number) => void} */
  outline(x, y, width, thickness) {
    const { context } = this;
    context.beginPath();
    context.roundRect(x + 0.5, y + 0.5, Math.max(width - 2, 1), ROW_HEIGHT - 2, 2.5);
    context.lineWidth = thickness;
    context.strokeStyle = this.colors.text;
    context.stroke();
  }
}

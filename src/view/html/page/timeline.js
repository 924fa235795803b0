/* A lane of activity for each thread. Choosing lanes or dragging over a time filters the other panels. */
import { byId, element, prepareCanvas, themeValue } from "./dom.js";
import { formatAmount } from "./format.js";
import { NS_PER_US, sampleEnd } from "./selection.js";

/** @import { Data } from "./data.js" */
/** @import { Update } from "./state.js" */
/** @import { View } from "./view.js" */
/** @typedef {{threads: number[], button: HTMLElement, canvas: HTMLCanvasElement}} Lane */

const MOST_LANES = 100;
const LANE_HEIGHT = 20;
const NARROWEST_BAR = 3;
const SAMPLES_PER_BAR = 4;
const TICK_SPACING = 110;
const SHORTEST_DRAG = 3;

/**
 * The threads of each lane, busiest first. The last lane takes all that are left over.
 * @param {Data} data
 * @param {number} measure
 */
function groupThreads({ tallies, threads }, measure) {
  const weights = new Float64Array(threads.length);
  tallies.thread.forEach((thread, tally) => {
    // Every thread waits for as long as it does not run, so only running tells them apart.
    if (tallies.measure[tally] === measure)
      weights[thread] += tallies.waiting[tally] ? 1 : tallies.period[tally];
  });
  const active = [...threads.keys()]
    .filter((thread) => weights[thread])
    .sort((a, b) => weights[b] - weights[a]);
  const groups = active.slice(0, MOST_LANES).map((thread) => [thread]);
  return active.length > MOST_LANES ? [...groups, active.slice(MOST_LANES)] : groups;
}

/**
 * A round step that gives about `count` ticks.
 * @param {number} duration
 * @param {number} count
 */
function tickStep(duration, count) {
  const power = 10 ** Math.floor(Math.log10(duration / count));
  return power * ([1, 2, 5].find((factor) => duration / (power * factor) <= count) ?? 10);
}

/**
 * A clock's sample stands for the time that led up to it. Counting it in one bar would make steady work look
 * uneven.
 * @param {Float64Array} bars
 * @param {number} end In bars, as is `length`.
 * @param {number} length
 */
function spread(bars, end, length) {
  const start = Math.max(0, end - length);
  for (let bar = Math.floor(start); bar < end; bar++)
    bars[bar] += Math.min(end, bar + 1) - Math.max(start, bar);
}

export class Timeline {
  /**
   * @param {View} view
   * @param {Update} update
   */
  constructor(view, update) {
    this.view = view;
    this.update = update;
    this.tracks = byId("tracks");
    /** @type {Lane[]} */
    this.lanes = [];
    this.duration = 1;
    const { data } = view;
    for (let sample = 0; sample < data.samples.time.length; sample++)
      this.duration = Math.max(this.duration, Math.floor(sampleEnd(data, sample)) + 1);

    byId("timeline").hidden = !data.samples.time.length;
    this.drawnWidth = 0;
    this.tracks.addEventListener("pointerdown", (event) => this.drag(event));
    this.tracks.addEventListener("keydown", (event) => this.press(event));
    new ResizeObserver(() => this.tracks.clientWidth !== this.drawnWidth && this.draw()).observe(this.tracks);
  }

  /** @param {View} view */
  show(view) {
    this.view = view;
    if (view.changed("measure")) this.makeLanes();
    if (view.changed("measure", "theme")) this.draw();
    const { threads, range } = view.state;
    for (const lane of this.lanes) {
      const isChosen = threads.includes(lane.threads[0]);
      lane.button.ariaPressed = String(isChosen);
      lane.canvas.classList.toggle("left-out", threads.length > 0 && !isChosen);
    }
    this.markRange(range);
  }

  makeLanes() {
    const { data, state } = this.view;
    this.lanes = groupThreads(data, state.measure).map((threads) => {
      const name = threads.length > 1 ? `${threads.length} other threads` : data.threads[threads[0]];
      const button = element("button", "", name);
      button.title = name;
      button.addEventListener("click", (event) => this.choose(threads, event));
      return { threads, button, canvas: element("canvas", "") };
    });
    byId("thread-names").replaceChildren(...this.lanes.map((lane) => lane.button));
    byId("lanes").replaceChildren(...this.lanes.map((lane) => lane.canvas));
  }

  /**
   * For each lane, how much ran in each of `count` equal spans of time, and where it waited.
   * @param {number} count
   */
  measureBars(count) {
    const { data, state } = this.view;
    const { samples, tallies } = data;
    const bars = this.lanes.map(() => ({ running: new Float64Array(count), waiting: new Uint8Array(count) }));
    const laneOf = new Int32Array(data.threads.length);
    this.lanes.forEach((lane, index) => lane.threads.forEach((thread) => (laneOf[thread] = index)));
    const scale = count / this.duration;
    for (let sample = 0; sample < samples.time.length; sample++) {
      const tally = samples.tally[sample];
      if (tallies.measure[tally] !== state.measure) continue;
      const { running, waiting } = bars[laneOf[tallies.thread[tally]]];
      const bar = Math.floor(samples.time[sample] * scale);
      if (tallies.waiting[tally]) waiting.fill(1, bar, Math.ceil(sampleEnd(data, sample) * scale));
      else if (this.view.unit !== "ns") running[bar] += samples.period[sample];
      else spread(running, samples.time[sample] * scale, (samples.period[sample] / NS_PER_US) * scale);
    }
    return bars;
  }

  draw() {
    const width = (this.drawnWidth = this.tracks.clientWidth);
    if (!width) return;
    const mostBars =
      this.view.unit === "ns" ? Infinity : this.view.data.samples.time.length / SAMPLES_PER_BAR;
    const count = Math.ceil(Math.min(width / NARROWEST_BAR, mostBars));
    const barWidth = width / count;
    const bars = this.measureBars(count);
    // A thread that runs all the time fills its lane.
    const highest =
      this.view.unit === "ns" ? 1 : Math.max(1, ...bars.map(({ running }) => Math.max(...running)));
    const colors = { running: themeValue("--running"), waiting: themeValue("--waiting") };
    bars.forEach(({ running, waiting }, lane) => {
      const context = prepareCanvas(this.lanes[lane].canvas, width, LANE_HEIGHT);
      /** @type {(bar: number, height: number) => void} */
      const drawBar = (bar, height) => {
        const left = Math.round(bar * barWidth);
        context.fillRect(left, LANE_HEIGHT - height, Math.round((bar + 1) * barWidth) - left, height);
      };
      context.fillStyle = colors.waiting;
      waiting.forEach((isWaiting, bar) => isWaiting && drawBar(bar, LANE_HEIGHT / 4));
      context.fillStyle = colors.running;
      running.forEach(
        (value, bar) => value && drawBar(bar, 1 + (LANE_HEIGHT - 4) * Math.min(1, value / highest)),
      );
    });
    this.drawTicks(width);
  }

  /** @param {number} width */
  drawTicks(width) {
    const step = tickStep(this.duration, width / TICK_SPACING);
    const ticks = [];
    for (let time = 0; time + step / 2 < this.duration; time += step) {
      const tick = element("span", "", formatAmount(time * NS_PER_US, "ns"));
      tick.style.left = `${(100 * time) / this.duration}%`;
      ticks.push(tick);
    }
    byId("ticks").replaceChildren(...ticks);
  }

  /** @param {number[]} range */
  markRange(range) {
    const mark = byId("range");
    mark.hidden = !range.length;
    mark.style.left = `${(100 * range[0]) / this.duration}%`;
    mark.style.width = `${(100 * (range[1] - range[0])) / this.duration}%`;
  }

  /**
   * @param {number[]} threads
   * @param {MouseEvent} event
   */
  choose(threads, event) {
    const chosen = this.view.state.threads;
    const others = chosen.filter((thread) => !threads.includes(thread));
    const wasChosen = others.length < chosen.length;
    if (event.ctrlKey || event.metaKey || event.shiftKey)
      this.update({ threads: wasChosen ? others : [...others, ...threads] });
    else this.update({ threads: wasChosen && !others.length ? [] : threads });
  }

  /** @param {PointerEvent} start */
  drag(start) {
    const { left, width } = this.tracks.getBoundingClientRect();
    /** @param {PointerEvent} end */
    const rangeTo = (end) => {
      if (Math.abs(end.clientX - start.clientX) < SHORTEST_DRAG) return [];
      const fractions = [start, end].map(({ clientX }) => Math.min(Math.max((clientX - left) / width, 0), 1));
      return fractions.map((fraction) => Math.round(fraction * this.duration)).sort((a, b) => a - b);
    };
    this.tracks.setPointerCapture(start.pointerId);
    this.tracks.onpointermove = (event) => this.markRange(rangeTo(event));
    this.tracks.onpointerup = (event) => {
      this.tracks.onpointermove = this.tracks.onpointerup = null;
      this.update({ range: rangeTo(event) });
    };
  }

  /** @param {KeyboardEvent} event */
  press(event) {
    const [from = 0, to = this.duration] = this.view.state.range;
    const span = to - from;
    /** Each key's new start and span. @type {Record<string, number[]>} */
    const moves = {
      ArrowLeft: [from - span / 2, span],
      ArrowRight: [from + span / 2, span],
      "+": [from + span / 4, span / 2],
      "-": [from - span / 2, span * 2],
    };
    if (!moves[event.key] || event.altKey || event.ctrlKey || event.metaKey) return;
    event.preventDefault();
    const newSpan = Math.ceil(moves[event.key][1]);
    const start = Math.round(Math.max(0, Math.min(moves[event.key][0], this.duration - newSpan)));
    this.update({ range: newSpan < this.duration ? [start, start + newSpan] : [] });
  }
}

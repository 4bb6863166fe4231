// Draws the ops of a schedule: one bar each where there is room, and bands where there is not.

import { inkOn, mix, type Palette } from "../../figure/palette";
import { type Box, px, type Sketch } from "../sketch/sketch";
import type { Frame } from "./frame";
import { kinds, type Row, type Timeline } from "./timeline";

/** Beyond these, bars merge into bands. */
const thinnestBar = 1.6;
const mostBars = 16_000;
/** Text is the slowest thing to draw, so with more bars than this only a followed microbatch is numbered. */
const mostNumbered = 3000;
const shades = 8;

export class Bars {
  private readonly colors: string[][];

  constructor(
    private readonly timeline: Timeline,
    private readonly frame: Frame,
    private readonly palette: Palette,
  ) {
    const levels = Math.min(timeline.chunks, shades);
    const palest = levels > 2 ? 0.62 : 0.5;
    this.colors = kinds.map(({ slot }) =>
      Array.from({ length: levels }, (_, level) => mix(palette.series(slot), "#ffffff", (palest * level) / Math.max(levels - 1, 1))),
    );
  }

  color(kind: number, chunk = 0): string {
    const levels = this.colors[kind] ?? [];
    return levels[Math.floor((chunk * levels.length) / this.timeline.chunks)] ?? this.palette.neutral;
  }

  private get inView(): number {
    return this.timeline.rows.map((row) => row.between(...this.frame.visible)).reduce((sum, [first, last]) => sum + last - first, 0);
  }

  get merged(): boolean {
    return this.timeline.meanDuration * this.frame.pixelsPerTime < thinnestBar || this.inView > mostBars;
  }

  drawAll(sketch: Sketch): void {
    const [merged, numbered] = [this.merged, this.inView <= mostNumbered];
    this.timeline.rows.forEach((row, index) => {
      const [first, last] = row.between(...this.frame.visible);
      if (merged) {
        for (const band of bandsOf(row, first, last, this.frame.pixelsPerTime)) this.drawBand(sketch, index, band);
        return;
      }
      for (let slot = first; slot < last; slot++) {
        row.ops(slot).forEach(({ kind, chunk }, half, ops) => {
          const [box, fill] = [this.boxOf(row, index, slot, half), this.color(kind, chunk)];
          sketch.box(fill, box, numbered && ops.length === 1 && box.width > 6 && box.height > 12 ? 2 : 0);
          if (numbered) this.number(sketch, box, fill, row, slot, half);
        });
      }
    });
  }

  /** Fades all but one microbatch, whose ops all take their strongest shade. */
  drawMicrobatch(sketch: Sketch, microbatch: number): void {
    sketch.veil(this.frame.plot);
    this.timeline.rows.forEach((row, index) => {
      const [first, last] = row.between(...this.frame.visible);
      for (let slot = first; slot < last; slot++) {
        for (let half = 0; half < row.ops(slot).length; half++) {
          if (row.microbatch(slot, half) !== microbatch) continue;
          const [box, fill] = [this.boxOf(row, index, slot, half), this.color(row.ops(slot)[half]?.kind ?? 0)];
          sketch.box(fill, { ...box, width: Math.max(box.width, 2) });
          this.number(sketch, box, fill, row, slot, half);
        }
      }
    });
  }

  /** A line under the bars on the critical path. */
  drawCriticalPath(sketch: Sketch): void {
    const { frame } = this;
    const [from, to] = frame.visible;
    const legs = this.timeline.criticalPath.filter((leg) => leg.to > from && leg.from < to);
    const points = legs.map((leg) => {
      const bar = frame.bar(leg.row, leg.from, leg.to);
      return `${px(bar.x)} ${bar.y + bar.height + Math.min(frame.rowGap / 2, 1)}h${px(bar.width)}`;
    });
    const crowded = legs.length > frame.plot.width / 2;
    sketch.path(points.length > 0 ? `M${points.join("L")}` : "", { stroke: this.palette.text, lineWidth: crowded ? 0.75 : 2 });
  }

  /** The ops of a pair share their bar, the forward on top. */
  private boxOf(row: Row, index: number, slot: number, half: number): Box {
    const box = this.frame.bar(index, row.start(slot), row.end(slot));
    if (box.width >= 4) {
      const right = Math.round(box.x + box.width);
      box.x = Math.round(box.x);
      box.width = right - box.x - 1;
    }
    box.height /= row.ops(slot).length;
    box.y += half * box.height;
    return box;
  }

  /** Writes an op's microbatch, if it fits. The room comes from its time, not its rounded box, so equal ops are labelled in the same way. */
  private number(sketch: Sketch, box: Box, fill: string, row: Row, slot: number, half: number): void {
    const label = String(row.microbatch(slot, half));
    const room = this.frame.bar(0, row.start(slot), row.end(slot)).width - 1.5;
    const digitWidth = 0.6;
    const size = Math.floor(Math.min(11, box.height - 1, room / (digitWidth * label.length)));
    if (size >= 8) sketch.text(label, box.x + box.width / 2, box.y + box.height / 2 + 0.5, inkOn(fill), { size });
  }

  /** Stacks the kinds by their share of the time, so that idle time stays empty. */
  private drawBand(sketch: Sketch, index: number, { from, to, times }: Band): void {
    const box = this.frame.bar(index, from, to);
    let y = box.y;
    times.forEach((time, kind) => {
      const height = (box.height * time) / (to - from);
      if (height > 0) sketch.box(mix(this.color(kind), this.palette.background, 0.25), { ...box, y, height });
      y += height;
    });
  }
}

/** Neighbouring slots, with the time that they spend on each kind. */
interface Band {
  from: number;
  to: number;
  times: number[];
}

/** Gathers slots a few pixels at a time, and joins neighbours that are made of the same kinds and are about as idle. */
function bandsOf(row: Row, first: number, last: number, pixelsPerTime: number): Band[] {
  const pixel = 1 / pixelsPerTime;
  const fewestSlots = 6; // enough to hold a round of the steady state
  const bands: Band[] = [];
  let lastLook = -1;
  for (let slot = first; slot < last; ) {
    const band = { from: row.start(slot), to: 0, times: [0, 0, 0, 0] };
    const until = slot + fewestSlots;
    do {
      const [ops, duration] = [row.ops(slot), row.end(slot) - row.start(slot)];
      for (const { kind } of ops) band.times[kind] = (band.times[kind] ?? 0) + duration / ops.length;
      band.to = row.end(slot++);
    } while (slot < last && row.start(slot) - band.to < 2 * pixel && (slot < until || band.to - band.from < 3 * pixel));

    const busy = band.times.reduce((sum, time) => sum + time) / (band.to - band.from);
    const look = band.times.reduce((bits, time) => 2 * bits + Math.sign(time), Math.round(4 * busy));
    const previous = bands.at(-1);
    if (previous && look === lastLook && band.from - previous.to < 2 * pixel) {
      previous.to = band.to;
      previous.times = previous.times.map((time, kind) => time + (band.times[kind] ?? 0));
    } else {
      bands.push(band);
    }
    lastLook = look;
  }
  return bands;
}

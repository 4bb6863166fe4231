// Draws the kernels of a profile: one bar each where there is room, and stacked columns where there is not.

import { inkOn, mix, type Palette } from "../../figure/palette";
import { labelSize, shorten, textWidth } from "../../figure/text";
import type { Frame } from "../gantt/frame";
import { type Box, px, type Sketch } from "../sketch/sketch";
import { type Bar, type Lane, ms, type Profile } from "./data";

/** Bars narrower than this many pixels are gathered into columns of this width. */
const column = 3;
const narrowestNamed = 44;
const mostNamed = 400;
/** The share of a rank's row that computation gets, above communication. */
const upperShare = 0.58;

export class Painter {
  private named = 0;

  constructor(
    readonly profile: Profile,
    private readonly frame: Frame,
    private readonly palette: Palette,
  ) {}

  color(kind: number): string {
    const slot = this.profile.data.kinds[kind]?.slot;
    return slot ? this.palette.series(slot) : this.palette.neutral;
  }

  /** The visible part of one lane of a rank between two times. */
  box(row: number, lane: number, from: number, to: number): Box {
    const box = this.frame.bar(row, from, to);
    if (this.profile.ranks[row]?.lanes.length === 1) return box;
    const upper = Math.round(box.height * upperShare);
    return lane === 0 ? { ...box, height: upper } : { ...box, y: box.y + upper + 1, height: box.height - upper - 1 };
  }

  draw(sketch: Sketch): void {
    const { frame, palette, profile } = this;
    for (const row of profile.ranks.keys()) sketch.box(mix(palette.background, palette.muted, 0.09), frame.bar(row, ...frame.visible));
    sketch.flush();
    profile.ranks.forEach(({ lanes, late }, row) => {
      lanes.forEach((lane, index) => this.drawLane(sketch, lane, row, index));
      if (late) sketch.box(palette.danger, { ...frame.bar(row, 0, 0), x: frame.plot.x - 5, width: 3 });
    });
    this.drawGaps(sketch);
    this.drawSteps(sketch);
  }

  private drawLane(sketch: Sketch, lane: Lane, row: number, index: number): void {
    const { frame } = this;
    const columns = new Map<number, number[]>(); // the pixels of each kind
    lane.each(...frame.visible, (bar) => {
      const [left, right] = [frame.x(bar.from), frame.x(bar.to)];
      if ((bar.to - bar.from) * frame.pixelsPerTime >= column || frame.visible[1] - frame.visible[0] < 2) {
        this.drawBar(sketch, bar, this.box(row, index, bar.from, bar.to));
        return;
      }
      for (let at = Math.floor(left / column); at * column < right; at++) {
        const widths = columns.get(at) ?? [];
        widths[bar.kind] = (widths[bar.kind] ?? 0) + bar.busy * (Math.min(right, (at + 1) * column) - Math.max(left, at * column));
        columns.set(at, widths);
      }
    });
    // Each kind gets its share of a column's height, so that idle time stays empty.
    const { y, height } = this.box(row, index, 0, 0);
    for (const [at, widths] of columns) {
      const whole = Math.max(column, widths.reduce((sum, width) => sum + width, 0));
      const x = Math.max(at * column, frame.plot.x);
      let floor = y + height;
      widths.forEach((width, kind) => {
        const part = Math.max((height * width) / whole, floor === y + height ? 1 : 0);
        sketch.box(this.color(kind), { x, y: (floor -= part), width: Math.min((at + 1) * column, frame.plot.x + frame.plot.width) - x, height: part });
      });
    }
  }

  private drawBar(sketch: Sketch, bar: Bar, box: Box): void {
    const [fill, height] = [this.color(bar.kind), Math.max(box.height * bar.busy, 1)];
    const isApart = bar.name !== undefined && box.width > 8;
    const width = isApart ? box.width - 1 : Math.max(box.width, 1);
    sketch.box(fill, { x: box.x, y: box.y + box.height - height, width, height }, isApart && height > 12 ? 2 : 0);
    if (bar.name) this.write(sketch, bar.name, box, inkOn(fill));
  }

  private write(sketch: Sketch, text: string, box: Box, ink: string): void {
    if (box.width < narrowestNamed || box.height < labelSize + 1 || this.named++ > mostNamed) return;
    sketch.text(shorten(text, box.width - 12, labelSize), box.x + box.width / 2, box.y + box.height / 2 + 0.5, ink, { size: labelSize, weight: 400 });
  }

  private drawGaps(sketch: Sketch): void {
    const outlines = this.profile.ranks.flatMap(({ gaps }, row) =>
      gaps.map(({ from, to, op }) => {
        const box = this.frame.bar(row, from, to);
        if (op) this.write(sketch, op, box, this.palette.text);
        return box.width < 2 ? "" : `M${px(box.x + 0.5)} ${box.y + 0.5}h${px(box.width - 1)}v${box.height - 1}h${px(1 - box.width)}z`;
      }),
    );
    sketch.path(outlines.join(""), { stroke: this.palette.text, lineWidth: 1 });
  }

  /** A step's number stands above its start, or at the left edge while the start is out of view. */
  private drawSteps(sketch: Sketch): void {
    const { frame, palette } = this;
    const { steps } = this.profile.data;
    let ticks = "";
    steps.forEach(([number, start], i) => {
      const [left, right] = [frame.x(ms(start)), frame.x(ms(steps[i + 1]?.[1] ?? Infinity))];
      if (ms(start) >= frame.visible[0] && ms(start) < frame.visible[1]) ticks += `M${Math.round(left) + 0.5} ${frame.plot.y - 15}v15`;
      const label = [`Step ${number}`, String(number)].find((text) => textWidth(text, labelSize) + 10 < right - left);
      if (label) sketch.text(label, left + 5, frame.plot.y - 8, palette.muted, { size: labelSize, align: "left" });
    });
    sketch.path(ticks, { stroke: palette.axis, lineWidth: 1 });
  }
}

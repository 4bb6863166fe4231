// Draws the kernels of a profile: one bar each where there is room, and bands where there is not.

import { inkOn, mix, type Palette } from "../../figure/palette";
import { labelSize, shorten, textWidth } from "../../figure/text";
import type { Frame } from "../gantt/frame";
import { type Box, px, type Sketch } from "../sketch/sketch";
import { type Bar, type Lane, ms, type Profile } from "./data";

/** In pixels. In a crowded lane, narrower bars are gathered into bands, which a wider gap ends. */
const narrowestBar = 12;
const widestGap = 5;
const widestBand = 60;
const pixelsForEachBar = 4;
const narrowestNamed = 64;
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
    const bars: Bar[] = [];
    lane.each(...frame.visible, (bar) => bars.push(bar));
    const isCrowded = bars.length * pixelsForEachBar > frame.plot.width;
    const isThin = ({ from, to, name }: Bar) => (to - from) * frame.pixelsPerTime < (isCrowded || !name ? narrowestBar : 0);
    for (const band of bandsOf(bars.filter(isThin), 1 / frame.pixelsPerTime)) this.drawBand(sketch, band, this.box(row, index, band.from, band.to));
    sketch.flush();
    for (const bar of bars) if (!isThin(bar)) this.drawBar(sketch, bar, this.box(row, index, bar.from, bar.to));
  }

  /** Stacks the kinds by their share of the time, so that idle time stays empty. */
  private drawBand(sketch: Sketch, { from, to, times, busy }: Band, box: Box): void {
    const height = Math.max(box.height * Math.min(busy / Math.max(to - from, 1 / this.frame.pixelsPerTime), 1), 1);
    const x = Math.round(box.x);
    let y = box.y + box.height;
    times.forEach((time, kind) => {
      const part = (height * time) / (busy || 1);
      sketch.box(this.color(kind), { x, y: (y -= part), width: Math.max(Math.round(box.x + box.width) - x, 1), height: part });
    });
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

/** Neighbouring bars, with the time that they spend on each kind, and in all. */
interface Band {
  from: number;
  to: number;
  times: number[];
  busy: number;
}

/** Gathers bars a few pixels at a time, and then joins neighbours that are about as busy. */
function bandsOf(bars: readonly Bar[], pixel: number): Band[] {
  const gather = (parts: Band[], belongs: (band: Band, next: Band) => boolean) => {
    const bands: Band[] = [];
    for (const next of parts) {
      const band = bands.at(-1);
      if (!band || next.from - band.to > widestGap * pixel || (next.from >= band.to && !belongs(band, next))) {
        bands.push(next);
        continue;
      }
      next.times.forEach((time, kind) => (band.times[kind] = (band.times[kind] ?? 0) + time));
      Object.assign(band, { to: Math.max(band.to, next.to), busy: band.busy + next.busy });
    }
    return bands;
  };
  const share = ({ from, to, busy }: Band) => busy / (to - from);
  const single = bars.map(({ from, to, kind, busy }): Band => {
    const times: number[] = [];
    times[kind] = busy * (to - from);
    return { from, to, times, busy: busy * (to - from) };
  });
  const short = gather(single, (band) => band.to - band.from < widestGap * pixel);
  return gather(short, (band, next) => band.to - band.from < widestBand * pixel && Math.abs(share(band) - share(next)) < 0.2);
}

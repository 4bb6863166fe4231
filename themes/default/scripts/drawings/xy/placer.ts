// Finds places for labels: inside the chart, clear of each other, and over as little data as can be.

import { labelSize } from "../../figure/text";
import type { Plot } from "./layout";
import { alongBase, isLine, isWhole } from "./model";

/** A line of text, by its top left corner. */
export interface Label {
  text: string;
  x: number;
  y: number;
  width: number;
}

type Pixel = [x: number, y: number];

/** The area covered by data is counted in squares of this many pixels. */
const square = 4;
/** The weight of a square that a line covers. A point has weight 1. */
const lineWeight = 0.2;

function overlap(a: Label, b: Label): boolean {
  return a.x < b.x + b.width + 3 && b.x < a.x + a.width + 3 && Math.abs(a.y - b.y) < labelSize + 1;
}

export class Placer {
  readonly #plot: Plot;
  readonly #placed: Label[] = [];
  #ink: Map<number, number> | undefined;

  constructor(plot: Plot) {
    this.#plot = plot;
  }

  pixel([x, y]: [number, number]): Pixel {
    return [this.#plot.x.pixel(x), this.#plot.y.pixel(y)];
  }

  /** Takes the earliest of the choices that cover least, unless that is more than `mostCovered` points. */
  place<L extends Label>(choices: L[], mostCovered = Infinity): L | undefined {
    const { margins, width, height } = this.#plot;
    const isInside = ({ x, y, width: wide }: Label) =>
      x >= margins.left && x + wide <= width && y >= margins.top - 10 && y + labelSize <= height - margins.bottom;
    const free = choices.filter((label) => isInside(label) && !this.#placed.some((other) => overlap(label, other)));
    const costs = free.map((label) => (choices.length > 1 ? this.#covered(label) : 0));
    const best = free[costs.indexOf(Math.min(...costs, mostCovered))];
    if (best) this.#placed.push(best);
    return best;
  }

  #key([x, y]: Pixel): number {
    return Math.floor(y / square) * this.#plot.width + Math.floor(x / square);
  }

  #covered({ x, y, width }: Label): number {
    const ink = (this.#ink ??= this.#survey());
    let sum = 0;
    for (let across = x - 1; across <= x + width + 1; across += square) {
      for (let down = y - 1; down <= y + labelSize; down += square) sum += ink.get(this.#key([across, down])) ?? 0;
    }
    return sum;
  }

  #survey(): Map<number, number> {
    const { chart, tops, lane, width, height } = this.#plot;
    const ink = new Map<number, number>();
    const mark = (at: Pixel, weight: number) => ink.set(this.#key(at), Math.max(ink.get(this.#key(at)) ?? 0, weight));
    const stroke = ([x0, y0]: Pixel, [x1, y1]: Pixel) => {
      const steps = Math.min(Math.hypot(x1 - x0, y1 - y0), width + height) / square;
      for (let i = 0; i < steps; i++) mark([x0 + ((x1 - x0) * i) / steps, y0 + ((y1 - y0) * i) / steps], lineWeight);
    };

    for (const { at, onX } of chart.rules) {
      const [x, y] = this.pixel([at, at]);
      stroke(onX ? [x, 0] : [0, y], onX ? [x, height] : [width, y]);
    }
    for (const [series, points] of tops) {
      const inLane = (at: number, value: number): Pixel => {
        const [along, up] = alongBase(chart, this.pixel(alongBase(chart, [at, value])));
        return alongBase(chart, [along + lane.offset(series), Number.isFinite(up) ? up : height]);
      };
      for (const [category, min, , , , max] of series.boxes) stroke(inLane(category, min), inLane(category, max));
      let last: Pixel | undefined;
      for (const point of points) {
        const here = isWhole(point) ? this.pixel(point) : undefined;
        if (here) mark(here, 1);
        if (isWhole(point) && series.mark === "bar") stroke(inLane(point[chart.base], 0), inLane(...alongBase(chart, point)));
        if (here && last && isLine(series)) {
          const corner: Pixel = series.step ? [here[0], last[1]] : last;
          stroke(last, corner);
          stroke(corner, here);
        }
        last = here;
      }
    }
    return ink;
  }
}

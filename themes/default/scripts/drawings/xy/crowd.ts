// A scatter series of ECharts makes an element for each point, which is slow from a few hundred on. A crowd is drawn
// as a few paths for each series instead, and finds the point nearest to the pointer itself.

import { html } from "../../figure/dom";
import type { Context } from "../../figure/drawing";
import { tracedShape } from "../../figure/shapes";
import { corners, type Shape } from "../../figure/symbols";
import { followPointer, type Point, showTip } from "../sketch/pointer";
import type { Plot } from "./layout";
import { type Chart, isWhole, type Series } from "./model";
import { itemTip } from "./tooltips";

const leastPoints = 300;
/** Points in one path do not darken each other. With this many paths, a dense place still looks denser. */
const pathsPerSeries = 8;
/** How far outside a point the pointer may be, in pixels. */
const reach = 8;

type SizeOf = (i: number) => number;

interface Dot extends Point {
  index: number;
  radius: number;
}

/** Boxes, bars and events have ECharts' own tooltips, which do not mix with those of a crowd. */
export function isCrowd({ series, x, y, events }: Chart): boolean {
  const count = series.reduce((sum, { mark, points }) => sum + (mark === "points" ? points.length : 0), 0);
  const hasOnlyPoints = events.length === 0 && series.every(({ mark }) => mark === "points" || mark === "line" || mark === "step");
  return count >= leastPoints && hasOnlyPoints && !x.categories && !y.categories;
}

function dotsOf({ x, y, margins, width, height }: Plot, series: Series, size: SizeOf): Dot[] {
  const dots: Dot[] = [];
  series.points.forEach((point, index) => {
    if (!isWhole(point)) return;
    const dot = { x: x.pixel(point[0]), y: y.pixel(point[1]), index, radius: size(index) / 2 };
    const isInside = dot.x >= margins.left - 1 && dot.x <= width - margins.right + 1 && dot.y >= margins.top - 1 && dot.y <= height - margins.bottom + 1;
    if (isInside) dots.push(dot);
  });
  return dots;
}

function trace(path: CanvasPath, { symbol, dots }: { symbol: Shape; dots: Dot[] }): void {
  const outline = symbol === "circle" ? [] : corners[symbol];
  const half = Math.max(...outline);
  for (const { x, y, radius } of dots) {
    if (symbol === "circle") {
      path.moveTo(x + radius, y);
      path.arc(x, y, radius, 0, 2 * Math.PI, false);
      continue;
    }
    for (let i = 0; i < outline.length; i += 2) {
      const [across, down] = [x + ((outline[i] ?? 0) * radius) / half, y + ((outline[i + 1] ?? 0) * radius) / half];
      if (i === 0) path.moveTo(across, down);
      else path.lineTo(across, down);
    }
    path.closePath();
  }
}

const crowdShape = tracedShape("sbCrowd", trace);

/** The elements of a custom series that draw its points. */
export function crowdPaths(plot: Plot, series: Series, size: SizeOf, style: object): object[] {
  const all = dotsOf(plot, series, size);
  const share = (path: number) => all.filter((_dot, i) => i % pathsPerSeries === path);
  return Array.from({ length: Math.min(pathsPerSeries, all.length) }, (_, path) => crowdShape({ symbol: series.shape, dots: share(path) }, style));
}

/** Rings the point nearest to the pointer, and shows its tooltip. Of points that are equally near, the top one wins. */
export function followCrowd(context: Context, plot: Plot, sizeOf: (series: Series, i: number) => number): void {
  let crowds: { series: Series; dots: Dot[] }[] | undefined;
  const ring = html("span", { class: "sb-ring" });
  const point = (at?: Point) => {
    crowds ??= plot.chart.series.map((series) => ({ series, dots: dotsOf(plot, series, (i) => sizeOf(series, i)) }));
    let nearest: { series: Series; dot: Dot } | undefined;
    let least = Infinity;
    for (const { series, dots } of at ? crowds : []) {
      for (const dot of dots) {
        const distance = Math.hypot(dot.x - (at?.x ?? 0), dot.y - (at?.y ?? 0));
        if (distance <= least && distance <= dot.radius + reach) [nearest, least] = [{ series, dot }, distance];
      }
    }
    showTip(context, at, nearest && itemTip(plot.chart, nearest.series, nearest.dot.index));
    if (!nearest) return ring.remove();
    const { x, y, radius } = nearest.dot;
    ring.style.cssText = `left:${x}px;top:${y}px;width:${2 * radius + 6}px`;
    context.chart.getDom().append(ring);
  };
  context.onCleanup(() => ring.remove());
  followPointer(context, point, point);
}

// Adds up stacked series. ECharts stacks only along categories, and the axes need the sums anyway.

import { alongBase, type Chart, type Coordinate, isLine, type Point, type Series } from "./model";

/** Where each series is drawn: its own points, or the top of the stack so far. */
export function stackedPoints(chart: Chart): Map<Series, Point[]> {
  const tops = new Map(chart.series.map((series) => [series, series.points]));
  const stacked = chart.series.filter(({ stack }) => stack);

  const sums = new Map<string, number>();
  for (const series of stacked.filter(({ mark }) => mark === "bar")) {
    const top = (point: Point): Point => {
      const [at, value] = alongBase(chart, point);
      if (value === null) return point;
      const pile = `${at} ${value < 0}`;
      sums.set(pile, (sums.get(pile) ?? 0) + value);
      return alongBase(chart, [at, sums.get(pile) ?? value]);
    };
    tops.set(series, series.points.map(top));
  }

  const layers = stacked.filter((series) => isLine(series) || series.mark === "bins");
  const xs = [...new Set(layers.flatMap(({ points }) => points.flatMap(([x]) => x ?? [])))].sort((a, b) => a - b);
  // Where every layer has a gap, so has the stack.
  const isGap = xs.map((x) => layers.every((series) => valueAt(series, x) === null));
  let below = xs.map(() => 0);
  for (const series of layers) {
    const sum = below.map((level, i) => level + (valueAt(series, xs[i] ?? 0) ?? 0));
    tops.set(series, xs.map((x, i): Point => [x, isGap[i] ? null : (sum[i] ?? null)]));
    below = sum;
  }
  return tops;
}

/** The height at which a line is drawn at x. */
function valueAt(series: Series, x: number): Coordinate {
  const i = heldAt(series, x);
  const [[x0, y0] = [null, null], [x1, y1] = [null, null]] = [series.points[i], series.points[i + 1]];
  if (series.step || x0 === x || x0 === null || y0 === null) return y0;
  return x1 === null || y1 === null ? null : y0 + ((y1 - y0) * (x - x0)) / (x1 - x0);
}

/** The index of the point whose value a step holds at x, or -1 outside the series. */
export function heldAt({ points }: Series, x: number): number {
  const xAt = (i: number): Coordinate => points[i]?.[0] ?? null;
  if (x > (xAt(points.length - 1) ?? Infinity)) return -1;
  let [low, high] = [0, points.length];
  while (low < high) {
    const middle = (low + high) >> 1;
    if ((xAt(middle) ?? -Infinity) <= x) low = middle + 1;
    else high = middle;
  }
  return low - 1;
}

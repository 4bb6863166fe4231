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

  const lines = stacked.filter(isLine);
  const xs = [...new Set(lines.flatMap(({ points }) => points.flatMap(([x]) => x ?? [])))].sort((a, b) => a - b);
  let below = xs.map(() => 0);
  for (const series of lines) {
    const sum = below.map((level, i) => level + (series.points[heldAt(series, xs[i] ?? 0)]?.[1] ?? 0));
    tops.set(series, xs.map((x, i): Point => [x, sum[i] ?? null]));
    below = sum;
  }
  return tops;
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

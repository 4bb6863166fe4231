// Series that have values for the same category share its band, side by side.

import { alongBase, type Chart, isLine, type Series } from "./model";

export interface Lanes {
  count: number;
  /** The position of a series' lane, from 0. */
  indexOf(series: Series): number;
}

/** A bar and the next are this share of a bar's width apart. */
export const laneGap = 0.12;

export function assignLanes(chart: Chart): Lanes {
  const hasBands = alongBase(chart, [chart.x, chart.y])[0].categories !== undefined;
  const solid = chart.series.filter(({ mark }) => mark === "bar" || mark === "box");
  const owners = solid.length > 0 ? solid : chart.series.filter((series) => !isLine(series));
  const keyOf = (series: Series) => (series.mark !== "bar" ? `name ${series.name}` : series.stack ? "stack" : series.id);

  const keys = [...new Set(owners.map(keyOf))];
  const users = new Map<number | null, Set<string>>();
  for (const series of hasBands ? owners : []) {
    const filled = series.points.map((point) => alongBase(chart, point)).filter(([, value]) => value !== null);
    for (const [category] of [...filled, ...series.boxes]) {
      users.set(category, (users.get(category) ?? new Set<string>()).add(keyOf(series)));
    }
  }
  // Series that never meet, such as one for each category, all get the whole band.
  if (![...users.values()].some(({ size }) => size > 1)) return { count: 1, indexOf: () => 0 };
  return {
    count: keys.length,
    indexOf: (series) => (keys.includes(keyOf(series)) ? keys.indexOf(keyOf(series)) : (keys.length - 1) / 2),
  };
}

// Cuts an XY chart down to the range that the reader zoomed to, so that its y axis fits what is in view.

import type { Range } from "../../figure/drawing";
import { type Coordinate, isLine, type XYData } from "./model";

/** More scattered points than this are too slow to draw at each step of a zoom. */
const mostPoints = 6000;

/** Uses the finer data if there is any and it does not have too many points. */
export function cropFinest(data: XYData, detail: XYData | undefined, visible: Range): XYData {
  const finer = detail && crop(detail, visible);
  const scattered = finer?.option.series.reduce((sum, { type, data: rows }) => sum + (type === "scatter" ? rows.length : 0), 0) ?? 0;
  return finer && scattered <= mostPoints ? finer : crop(data, visible);
}

function crop(data: XYData, [min, max]: Range): XYData {
  const kept = data.option.series.map(({ data: rows }, i) => {
    const meaning = data.series[i];
    // -1 is before the range, and 1 after it.
    const side = (row?: Coordinate[]) => (typeof row?.[0] === "number" ? Number(row[0] > max) - Number(row[0] < min) : undefined);
    if (meaning?.mark === "points") return (at: number) => side(rows[at]) === 0;
    if (!meaning || !isLine(meaning)) return () => true;
    // A line keeps the point beyond each edge, towards which it leaves the plot.
    return (at: number) => side(rows[at]) === 0 || [rows[at - 1], rows[at + 1]].some((other) => other && side(other) !== side(rows[at]));
  });
  const only = <T>(items: T[], series: number) => items.filter((_, at) => kept[series]?.(at));
  return {
    ...data,
    option: {
      ...data.option,
      xAxis: { ...data.option.xAxis, min, max },
      series: data.option.series.map((series, i) => ({ ...series, data: only(series.data, i) })),
    },
    // Each list of a series has one item for each point.
    series: data.series.map((meaning, i) => {
      const lists = Object.entries(meaning).flatMap(([name, items]) => (Array.isArray(items) ? [[name, only(items, i)]] : []));
      return { ...meaning, ...Object.fromEntries(lists) };
    }),
  };
}

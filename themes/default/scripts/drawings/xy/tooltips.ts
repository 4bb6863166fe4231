// Lines and plain bars are read across all series at one x; points and boxes one at a time.

import type { TooltipComponentOption } from "echarts";
import { format } from "../../figure/format";
import type { Palette } from "../../figure/palette";
import { tooltip, type TooltipLine } from "../../figure/tooltip";
import { linkHint } from "./links";
import { alongBase, type Chart, describe, extent, fewPoints, isLine, type Series } from "./model";
import { heldAt } from "./stack";

/** Of more series than this, a tooltip lists the greatest. */
const mostRows = 12;
/** With more series than this, it leaves out their notes. */
const mostNotes = 4;
/** A point is near if it is within this share of its line's length. */
const nearShare = 0.01;

interface Pointed {
  seriesId?: string;
  dataIndex: number;
  axisValue?: number | string;
}

export function tooltips(chart: Chart, palette: Palette): TooltipComponentOption {
  const isSingle = ({ mark, labels, notes }: Series) => mark === "points" || mark === "box" || (mark === "bar" && (labels ?? notes));
  if (chart.series.some(isSingle)) {
    return { trigger: "item", formatter: (pointed) => forItem(chart, pointed as Pointed) };
  }
  return {
    trigger: "axis",
    axisPointer: {
      axis: chart.base === 0 ? "x" : "y",
      type: chart.series.some(({ mark }) => mark === "bar") ? "shadow" : "line",
      z: 1,
      lineStyle: { color: palette.axis, type: "solid" },
      shadowStyle: { color: palette.muted, opacity: 0.08 },
    },
    formatter: (pointed) => forAll(chart, Number((pointed as Pointed[])[0]?.axisValue)),
  };
}

function notesOf(series: Series, i: number): string[] {
  return [...(series.notes?.[i]?.split("\n") ?? []), linkHint(series.links?.[i])];
}

function spreadOf({ low, high }: Series, i: number, unit?: string): string {
  const [from, to] = [low?.[i], high?.[i]];
  return typeof from === "number" && typeof to === "number" && from !== to ? `${format(from, unit)} to ${format(to, unit)}` : "";
}

function forItem(chart: Chart, { seriesId, dataIndex: i }: Pointed): HTMLElement {
  const series = chart.series.find(({ id }) => id === seriesId);
  return series ? itemTip(chart, series, i) : tooltip("");
}

export function itemTip(chart: Chart, series: Series, i: number): HTMLElement {
  const [baseAxis, valueAxis] = alongBase(chart, [chart.x, chart.y]);
  const lines: TooltipLine[] = series.name ? [{ label: series.name, color: series.color }] : [];

  const box = series.boxes[i];
  if (box) {
    const names = ["Minimum", "Lower quartile", "Median", "Upper quartile", "Maximum"];
    const stats = names.map((label, stat) => ({ label, value: describe(valueAxis, box[stat + 1]) }));
    return tooltip(describe(baseAxis, box[0]), [...lines, ...stats.toReversed(), ...notesOf(series, i)]);
  }

  const [at, value] = alongBase(chart, series.points[i] ?? [null, null]);
  const title = series.labels?.[i] || (baseAxis.categories ? describe(baseAxis, at) : "");
  if (title !== describe(baseAxis, at)) lines.push({ label: baseAxis.name, value: describe(baseAxis, at) });
  lines.push({ label: valueAxis.name, value: describe(valueAxis, value) });
  const spread = spreadOf(series, i, valueAxis.unit);
  if (spread) lines.push({ label: "Range", value: spread });
  if (series.size) lines.push({ label: chart.size.name ?? "Size", value: format(series.size[i], chart.size.unit) });
  return tooltip(title, [...lines, ...notesOf(series, i)]);
}

/** The point of a series to read at a place. Long lines may each have kept other points, so a near one will do. */
function pointNear(chart: Chart, series: Series, at: number): number {
  if (series.step) return heldAt(series, at);
  const places = series.points.map((point) => point[chart.base]);
  if (places.includes(at) || !isLine(series) || places.length <= fewPoints) return places.indexOf(at);
  const [first, last] = extent(places);
  const distances = places.map((place) => (place === null ? Infinity : Math.abs(place - at)));
  const [least] = extent(distances);
  return least <= (last - first) * nearShare ? distances.indexOf(least) : -1;
}

function forAll(chart: Chart, at: number): HTMLElement {
  const [baseAxis, valueAxis] = alongBase(chart, [chart.x, chart.y]);
  const found = chart.series.flatMap((series) => {
    const i = pointNear(chart, series, at);
    const [own, value] = alongBase(chart, series.points[i] ?? [null, null]);
    const elsewhere = series.step || own === at ? "" : ` (at ${describe(baseAxis, own)})`;
    return value === null && !series.notes?.[i] ? [] : [{ series, i, value, elsewhere }];
  });
  const greatest = new Set(found.toSorted((a, b) => (b.value ?? 0) - (a.value ?? 0)).slice(0, mostRows));
  const lines = found.filter((row) => greatest.has(row)).flatMap(({ series, i, value, elsewhere }): TooltipLine[] => [
    { label: (series.name || valueAxis.name) + elsewhere, color: series.color, value: describe(valueAxis, value) },
    ...(found.length <= mostNotes ? [found.length > 1 ? (series.labels?.[i] ?? "") : "", spreadOf(series, i, valueAxis.unit), ...notesOf(series, i)] : []),
  ]);
  if (found.length > mostRows) lines.push(`and ${found.length - mostRows} more`);

  const stacked = found.filter(({ series }) => series.stack);
  if (stacked.length > 1 && stacked.every(({ elsewhere }) => !elsewhere)) lines.push({ label: "Total", value: format(stacked.reduce((sum, { value }) => sum + (value ?? 0), 0), valueAxis.unit) });

  const bin = found.find(({ series }) => series.mark === "bins");
  const place = (bin ? bin.series.points.slice(bin.i, bin.i + 2).map(([edge]) => edge) : [at]).map((end) => describe(baseAxis, end)).join(" to ");
  const isBare = /^[\d,.-]+$/.test(place) || !baseAxis.categories;
  const title = isBare && baseAxis.name ? `${baseAxis.name}: ${place}` : place;
  const label = found.length === 1 ? found[0]?.series.labels?.[found[0].i] : undefined;
  return label && label !== place ? tooltip(label, [title, ...lines]) : tooltip(title, lines);
}

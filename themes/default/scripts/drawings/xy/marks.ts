// The ECharts series that draw each kind of mark.

import type { CustomSeriesRenderItemAPI, CustomSeriesRenderItemReturn, SeriesOption } from "echarts";
import { inkOn, mix, type Palette } from "../../figure/palette";
import { boxOf, symbolOf } from "../../figure/symbols";
import { labelSize, textWidth } from "../../figure/text";
import { crowdPaths, isCrowd } from "./crowd";
import { laneGap } from "./lanes";
import type { Plot } from "./layout";
import { alongBase, extent, fewPoints, isArea, isLine, namesCategory, type Series, sizeRange } from "./model";
import { heldAt } from "./stack";

/** The drawing order: higher numbers are on top. */
export const layers = { fill: 2, bands: 2.9, muted: 3, marks: 4, outline: 5, annotations: 6 };

/** With more points than this, dimming the other series on hover is too slow. */
const mostFocusedPoints = 3000;
const symbolsPerLongLine = 6;
const goldenRatio = 0.618034;

export function lineWidth({ role, points }: Series): number {
  if (role === "bold") return 3;
  if (points.length > 4 * fewPoints) return 1.1;
  if (role === "thin" || role === "muted") return 1.25;
  return role === "outline" || points.length > fewPoints ? 1.5 : 2;
}

/** The size of a series' symbol at each of its points. */
export function symbolSizes({ chart, width, lane }: Plot): (series: Series, i: number) => number {
  const [smallest, largest] = sizeRange(chart.series);
  const count = pointCount(chart.series.filter(({ mark }) => mark === "points"));
  const hasBoxes = chart.series.some(({ mark }) => mark === "box");
  const biggest = Math.min(30, width / 18) * (count > 300 ? 0.75 : 1);
  const byCount = count > 1000 ? 4.5 : count > 200 ? 6.5 : 9;
  const usual = hasBoxes ? Math.min(5, 3 + lane.width / 10) : byCount;
  return (series, i) => {
    if (isLine(series)) return series.role === "bold" ? 8 : series.role === "thin" || series.role === "muted" ? 5 : 7;
    const size = series.size?.[i];
    if (typeof size === "number" && smallest < largest) return Math.max(5.5, biggest * Math.sqrt(Math.max(size, 0) / largest));
    return usual + (series.role === "bold" || series.role === "outline" ? 3 : 0);
  };
}

function pointCount(series: Series[]): number {
  return series.reduce((sum, { points }) => sum + points.length, 0);
}

export function marks(plot: Plot, palette: Palette): SeriesOption[] {
  const { series: all } = plot.chart;
  const sizeOf = symbolSizes(plot);
  const silent = isCrowd(plot.chart);
  const focus = all.length > 1 && pointCount(all) <= mostFocusedPoints ? "series" : "none";
  return all.flatMap((series, order) => {
    const z = series.role === "muted" ? layers.muted : series.role === "outline" ? layers.outline : layers.marks;
    const common = { id: series.id, name: series.name, color: series.color, clip: true, z, silent };
    const size = (i: number) => sizeOf(series, i) * boxOf(series.shape);
    const drawn = {
      bar: () => [bars(plot, series, palette)],
      bins: () => [bins(plot, series, palette)],
      box: () => [boxes(plot, series, palette)],
      points: () => [points(plot, series, palette, size)],
      line: () => line(plot, series, palette, size(0), order),
    }[isLine(series) ? "line" : (series.mark as "bar" | "bins" | "box" | "points")]();
    if (series.low && series.high) drawn.push(whiskers(plot, series, palette));
    return drawn.map((part, i) => {
      const helper = i > 0 && { id: `${series.id}-${i}`, silent: true, tooltip: { show: false } };
      return { ...common, ...helper, ...part, emphasis: { focus, ...part.emphasis } } as SeriesOption;
    });
  });
}

type Part = Record<string, unknown> & { emphasis?: object };

function line(plot: Plot, series: Series, palette: Palette, symbolSize: number, order: number): Part[] {
  const data = plot.tops.get(series) ?? [];
  const symbol = symbolOf(series.shape);
  const isAlone = (i: number) => [data[i - 1], data[i + 1]].every((other) => (other?.[1] ?? null) === null);
  const atEach = data.length === 1 || (series.hasSymbols && series.mark === "line" && data.length <= fewPoints);
  const main: Part = {
    type: "line",
    step: series.step,
    data,
    symbol,
    symbolSize,
    showSymbol: atEach,
    showAllSymbol: true,
    lineStyle: { width: lineWidth(series), join: "round" },
    emphasis: { lineStyle: { width: lineWidth(series) } },
  };
  if (isArea(series)) {
    // Each area of a stack reaches down to the axis, behind those below it.
    const stacked = { z: layers.fill + 1 / (order + 2), areaStyle: { opacity: 1, color: mix(series.color, palette.background, 0.18) } };
    return [{ ...main, lineStyle: { width: series.stack ? 0 : 1.25 }, areaStyle: { opacity: 0.2 }, emphasis: {}, ...(series.stack && stacked) }];
  }
  if (atEach) return [main];

  // A long line has a few symbols, staggered against the other lines', and one at any point that gaps cut off.
  const stride = Math.ceil(data.length / symbolsPerLongLine);
  const phase = Math.floor((((order + 1) * goldenRatio) % 1) * stride);
  // On a step line, symbols go on the peaks, since step lines often share one lowest level.
  const peakFrom = (start: number) => {
    const heights = data.slice(start, start + stride).map(([, y]) => y);
    return start + heights.indexOf(extent(heights)[1]);
  };
  const starts = Array.from({ length: series.hasSymbols ? symbolsPerLongLine : 0 }, (_, i) => i * stride);
  const chosen = new Set(starts.map((start) => (series.step ? peakFrom(start) : start + phase)));
  const marked = data.filter((point, i) => point[1] !== null && (chosen.has(i) || isAlone(i)));
  return [main, { type: "scatter", data: marked, symbol, symbolSize, itemStyle: { opacity: 1 } }];
}

function bars({ lane, chart, x, y, tops }: Plot, series: Series, palette: Palette): Part {
  // A part of a stack carries its name where that fits, so that it is not known by colour alone.
  const holdsName = (i: number): boolean => {
    const [value, end] = [series.points[i]?.[1 - chart.base] ?? 0, tops.get(series)?.[i]?.[1 - chart.base] ?? 0];
    const { pixel } = alongBase(chart, [x, y])[1];
    const [across, down] = alongBase(chart, [lane.width, Math.abs(pixel(end) - pixel(end - value))]);
    const [wide, tall] = [textWidth(series.name, labelSize) + 10, labelSize + 4];
    const [middle, reach] = [(pixel(end) + pixel(end - value)) / 2, alongBase(chart, [wide, tall])[1] / 2];
    const isCrossed = chart.rules.some(({ at, onX }) => Boolean(onX) === (chart.base === 1) && Math.abs(pixel(at) - middle) < reach);
    return across >= wide && down >= tall && !isCrossed;
  };
  return {
    label: {
      show: series.stack !== undefined && chart.series.length > 1 && !namesCategory(chart, series),
      color: inkOn(series.color),
      fontSize: labelSize,
      formatter: ({ dataIndex }: { dataIndex: number }) => (holdsName(dataIndex) ? series.name : ""),
    },
    type: "bar",
    data: series.points,
    stack: series.stack,
    z: layers.fill,
    barWidth: lane.width,
    barGap: lane.count > 1 ? `${laneGap * 100}%` : "-100%",
    encode: chart.base === 0 ? { x: 0, y: 1 } : { y: 1, x: 0 },
    itemStyle: series.stack && lane.width > 6 ? { borderColor: palette.background, borderWidth: 0.75 } : {},
  };
}

/** Histograms that are not stacked show through each other. */
function bins(plot: Plot, series: Series, palette: Palette): Part {
  const { chart, x, y, height, margins } = plot;
  const tops = plot.tops.get(series) ?? [];
  const edge = (i: number) => tops[i]?.[0] ?? 0;
  const middle = (i: number) => (chart.x.log ? Math.sqrt(edge(i) * edge(i + 1)) : (edge(i) + edge(i + 1)) / 2);
  const isAlone = series.stack !== undefined || chart.series.filter(({ mark }) => mark === "bins").length === 1;
  const style = isAlone ? { fill: series.color, stroke: palette.background } : { fill: series.color, fillOpacity: 0.35, stroke: series.color };
  const level = (count: number) => (count > 0 ? y.pixel(count) : height - margins.bottom);
  const part = painted(tops.slice(0, -1).map(([, top], i) => [middle(i), top]), (i) => {
    const [top, count] = [tops[i]?.[1] ?? 0, series.points[heldAt(series, middle(i))]?.[1] ?? 0];
    const [left, right] = [x.pixel(edge(i)), x.pixel(edge(i + 1))];
    // A bin with one value among a million still shows.
    const tall = Math.max(level(top - count) - level(top), 2);
    const shape = { x: left, y: level(top - count) - tall, width: right - left, height: tall };
    return count > 0 ? [{ type: "rect", shape, style: { ...style, lineWidth: right - left > 4 ? 0.75 : 0 } }] : [];
  });
  return { ...part, z: layers.fill };
}

function points(plot: Plot, series: Series, palette: Palette, size: (i: number) => number): Part {
  const { chart, lane } = plot;
  const onCategories = alongBase(chart, [chart.x, chart.y])[0].categories !== undefined;
  const isCrowded = onCategories && new Set(series.points.map((point) => point[chart.base])).size < series.points.length;
  const offset = lane.offset(series);
  const spread = (i: number) => offset + (isCrowded ? (((i * goldenRatio) % 1) - 0.5) * lane.width * 0.7 : 0);
  const isMany = series.size !== undefined || pointCount(chart.series) > 200;
  const solid = { opacity: isMany ? 0.72 : 0.9, borderColor: palette.background, borderWidth: series.size ? 0.6 : 0 };
  const itemStyle = series.role === "outline" ? { color: "transparent", borderColor: series.color, borderWidth: 1.25, opacity: 1 } : { color: series.color, ...solid };
  if (isCrowd(chart)) {
    const { color: fill, borderColor: stroke, borderWidth: lineWidth, opacity } = itemStyle;
    const children = crowdPaths(plot, series, size, { fill, stroke, lineWidth, opacity });
    return { type: "custom", data: [[0, 0]], clip: false, renderItem: () => ({ type: "group", focus: "series", children }) };
  }
  return {
    type: "scatter",
    data: onCategories ? series.points.map((value, i) => ({ value, symbolOffset: alongBase(chart, [spread(i), 0]) })) : series.points,
    symbol: symbolOf(series.shape),
    symbolSize: series.size ? (_: unknown, { dataIndex }: { dataIndex: number }) => size(dataIndex) : size(0),
    itemStyle,
  };
}

/** Draws in a series' lane: `across` is in pixels from the lane's middle. */
function lanePen(plot: Plot, series: Series, api: CustomSeriesRenderItemAPI, at: number) {
  const { chart, lane } = plot;
  const offset = isLine(series) ? 0 : lane.offset(series);
  const pixel = (across: number, value: number): [number, number] => {
    const [x = 0, y = 0] = api.coord(alongBase(chart, [at, value]));
    return chart.base === 0 ? [x + offset + across, y] : [x, y + offset + across];
  };
  const stroke = (from: [number, number], to: [number, number], color: string, width: number) => ({
    type: "polyline" as const,
    shape: { points: [pixel(...from), pixel(...to)] },
    style: { stroke: color, lineWidth: width, fill: "none" },
  });
  return { pixel, stroke };
}

/** A series that `draw` paints item by item. Each item is anchored at a point, for tooltips. */
export function painted(anchors: unknown[], draw: (i: number, api: CustomSeriesRenderItemAPI) => unknown[]): Part {
  return {
    type: "custom",
    data: anchors,
    renderItem: ({ dataIndex }: { dataIndex: number }, api: CustomSeriesRenderItemAPI) =>
      ({ type: "group", children: draw(dataIndex, api) }) as CustomSeriesRenderItemReturn,
  };
}

function boxes(plot: Plot, series: Series, palette: Palette): Part {
  const { color } = series;
  const half = plot.lane.width / 2;
  const hasPoints = plot.chart.series.some(({ mark, name }) => mark === "points" && name === series.name);
  const anchors = series.boxes.map(([category, , , median]) => alongBase(plot.chart, [category, median]));
  const part = painted(anchors, (i, api) => {
    const [category = 0, min = 0, q1 = 0, median = 0, q3 = 0, max = 0] = series.boxes[i] ?? [];
    if (min === max && hasPoints) return [];
    const { pixel, stroke } = lanePen(plot, series, api, category);
    return [
      stroke([0, min], [0, max], color, 1),
      ...[min, max].map((end) => stroke([-half / 2, end], [half / 2, end], color, 1)),
      {
        type: "polygon",
        shape: { points: [pixel(-half, q1), pixel(half, q1), pixel(half, q3), pixel(-half, q3)] },
        style: { fill: mix(color, palette.background, 0.8), stroke: color, lineWidth: 1 },
      },
      stroke([-half, median], [half, median], mix(color, palette.text, 0.45), 2),
    ];
  });
  return { ...part, z: layers.fill };
}

function whiskers(plot: Plot, series: Series, palette: Palette): Part {
  const color = series.mark === "bar" ? palette.text : series.color;
  return painted(series.points, (i, api) => {
    const at = series.points[i]?.[plot.chart.base];
    const [low, high] = [series.low?.[i], series.high?.[i]];
    if (typeof at !== "number" || typeof low !== "number" || typeof high !== "number" || low === high) return [];
    const { stroke } = lanePen(plot, series, api, at);
    return [stroke([0, low], [0, high], color, 1), ...[low, high].map((end) => stroke([-3, end], [3, end], color, 1))];
  });
}

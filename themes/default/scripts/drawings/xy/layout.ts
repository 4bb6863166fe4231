// Decides, for the width at hand, an XY chart's direction, height, margins and axes.

import type { XAXisComponentOption } from "echarts";
import {
  axisHeight, type AxisOption, categoryAxis, fitName, labelMargin, type Margins, namedAxisHeight, numericAxis, topNameHeight,
} from "../../figure/axis";
import { type FittedLabels, labelsBelow, labelsBeside, labelsSlanted } from "../../figure/categories";
import type { Context, Range } from "../../figure/drawing";
import { formatBare, nameWithUnit } from "../../figure/format";
import { lineHeight, textWidth, widest } from "../../figure/text";
import { chooseScale, type Scale, type ScaleRequest } from "../../figure/ticks";
import { assignLanes, laneGap, type Lanes } from "./lanes";
import { alongBase, type Chart, extent, isArea, isLine, type Point, type Series, transpose } from "./model";
import { stackedPoints } from "./stack";

interface PlacedAxis {
  option: AxisOption;
  /** The pixel of a coordinate, before any zoom. */
  pixel(at: number): number;
}

export interface Plot {
  chart: Chart;
  width: number;
  height: number;
  margins: Margins;
  x: PlacedAxis;
  y: PlacedAxis;
  tops: Map<Series, Point[]>;
  /** The width of a bar or box, and how far a series' own lies from the middle of its category. */
  lane: { width: number; count: number; offset(series: Series): number };
  /** The labels of vertical rules stand in rows above this. */
  ruleRowsEnd: number;
  topAxis?: XAXisComponentOption;
  /** The range of x, if the reader may zoom along it. */
  span?: Range;
}

const narrow = 480;
/** A plot taller than this has its tick labels at the top too. */
const screenful = 600;
/** Charts that zoom together have these margins at least, so that their x axes line up. */
const sharedMargins = { left: 52, right: 20 };
const row = { gap: 14, lane: 18, leastLane: 11, most: 80 };
const thickest = { column: 64, row: 22 };
/** Charts with more bars than this do not have their values written. */
export const mostLabelledBars = 48;
export const eventRowHeight = 20;

export function layOut(given: Chart, context: Context): Plot {
  const { width, palette, zoomable } = context;
  const chart = readsBetterInRows(given, width) ? transpose(given) : given;
  const tops = stackedPoints(chart);
  const lanes = assignLanes(chart);
  const xName = nameWithUnit(chart.x.name, chart.x.unit) || (chart.x.unit === "time" ? "Date" : "");

  const ruleLabels = chart.rules.filter(({ onX, label }) => onX && label).length;
  const ruleRowsEnd = (nameWithUnit(chart.y.name, chart.y.unit) ? topNameHeight : 0) + ruleLabels * lineHeight + (chart.base === 1 ? 4 : 12);
  const usualBottom = xName ? namedAxisHeight : axisHeight;
  const tall = plotHeight(chart, lanes, context.height - ruleRowsEnd - usualBottom, width);
  const repeatsTicks = chart.base === 1 && tall > screenful && !zoomable;
  const top = ruleRowsEnd + (repeatsTicks ? axisHeight - 4 : 0) + (chart.events.length > 0 ? eventRowHeight - 8 : 0);

  let left: number;
  let yOption: AxisOption;
  let yShare: (at: number) => number;
  if (chart.y.categories) {
    const { length } = chart.y.categories;
    const fitted = labelsBeside(chart.y.categories, tall / length, Math.min(width * 0.36, 280));
    [left, yOption, yShare] = [fitted.reach, { ...categoryAxis(palette, fitted.labels, fitted), inverse: true }, (at) => (at + 0.5) / length];
  } else {
    const scale = chooseScale(scaleRequest(chart, 1, tops, tall, false));
    left = Math.ceil(widest(scale.ticks.map(scale.label))) + labelMargin + 2;
    [yOption, yShare] = [valueAxis(context, scale), (at) => 1 - scale.share(at)];
  }

  let [right, bottom] = [4, usualBottom];
  let xOption: AxisOption;
  let xShare: (at: number) => number;
  let span: Range | undefined;
  if (chart.x.categories) {
    const { length } = chart.x.categories;
    // Boxes and bars fill the plot's width, so the labels of rules go beside it.
    const labelled = chart.rules.filter(({ onX, label }) => !onX && label);
    const room = Math.ceil(widest(labelled.map(({ label }) => label ?? "")));
    if (room < width / 8) right += room;
    const band = (width - left - right) / length;
    const fitted: FittedLabels = labelsBelow(chart.x.categories, band) ?? labelsSlanted(chart.x.categories, band);
    left = Math.max(left, fitted.reach);
    if ((fitted.stride ?? 1) > 1 && !fitted.rotate) right = Math.max(right, widest(fitted.labels) / 2);
    bottom += (fitted.labelsHeight ?? axisHeight) - axisHeight;
    [xOption, xShare] = [categoryAxis(palette, fitted.labels, { ...fitted, name: fitName(xName, width, { left, right }) }), (at) => (at + 0.5) / length];
  } else {
    // Lines that zoom together fill the axis, so that their charts line up.
    const isExact = zoomable && !chart.x.log && chart.series.some(isLine);
    const request = () => scaleRequest(chart, 0, tops, width - left - right, isExact);
    const rough = chooseScale(request());
    const overhang = (tick: number | undefined, end: number) =>
      tick === undefined ? 0 : textWidth(rough.label(tick)) / 2 + 2 - Math.abs(end - rough.share(tick)) * (width - left);
    left = Math.ceil(Math.max(left, overhang(rough.ticks[0], 0), zoomable ? sharedMargins.left : 0));
    right = Math.ceil(Math.max(right, overhang(rough.ticks.at(-1), 1), zoomable ? sharedMargins.right : 0));
    if (chart.events.length > 0) right = Math.max(right, eventRowHeight / 2);
    const scale = chooseScale(request());
    const name = fitName(scale.context ? `${xName} (${scale.context})` : xName, width, { left, right });
    [xOption, xShare] = [valueAxis(context, scale, name), scale.share];
    if (zoomable && !scale.log) span = [scale.min, scale.max];
  }

  // Draw the baseline of the marks. It is at zero if values have both signs.
  const baseOption = alongBase(chart, [xOption, yOption])[0];
  baseOption.axisLine = { ...baseOption.axisLine, show: true, onZero: chart.series.some(({ mark }) => mark === "bar") };
  if (lanes.count > 2) baseOption.splitLine = { show: true, lineStyle: { color: palette.grid } };

  const wide = width - left - right;
  return {
    chart,
    tops,
    span,
    ruleRowsEnd,
    topAxis: repeatsTicks ? { ...xOption, position: "top", name: "", splitLine: { show: false } } : undefined,
    width,
    height: top + tall + bottom,
    margins: { left, right, top, bottom },
    x: { option: xOption, pixel: (at) => left + xShare(at) * wide },
    y: { option: yOption, pixel: (at) => top + yShare(at) * tall },
    lane: placeLanes(chart, lanes, alongBase(chart, [wide, tall])[0]),
  };
}

/** Columns turn into rows when their labels do not fit below them, or the columns would be too narrow. */
function readsBetterInRows(chart: Chart, width: number): boolean {
  const { categories } = chart.x;
  if (!categories || chart.y.categories || categories.length > row.most || chart.series.some(isLine) || chart.events.length > 0) return false;
  const band = (width - sharedMargins.left) / categories.length;
  const { count } = assignLanes(chart);
  return labelsBelow(categories, band) === undefined || (count > 1 && band / count < 7);
}

function plotHeight({ y }: Chart, lanes: Lanes, asked: number, width: number): number {
  if (!y.categories) return Math.max(120, width < narrow ? Math.min(asked, Math.max(width * 0.8, 220)) : asked);
  // Bars few enough to have their values written must each be as thick as a line of text.
  const isCrowded = lanes.count > 2 && y.categories.length * lanes.count > mostLabelledBars;
  const perLane = isCrowded ? row.leastLane : row.lane;
  const needed = y.categories.length * (row.gap + perLane * lanes.count);
  return y.categories.length > row.most ? Math.max(asked, 200) : needed;
}

function placeLanes(chart: Chart, lanes: Lanes, length: number): Plot["lane"] {
  const { count } = lanes;
  const bands = alongBase(chart, [chart.x, chart.y])[0].categories?.length ?? Math.max(...chart.series.map(({ points }) => points.length + 1));
  const fitting = ((length / bands) * (count > 1 ? 0.8 : 0.68)) / (count + laneGap * (count - 1));
  const width = Math.max(1, Math.min(fitting, chart.base === 0 ? thickest.column : thickest.row));
  return { width, count, offset: (series) => (lanes.indexOf(series) - (count - 1) / 2) * width * (1 + laneGap) };
}

function valueAxis({ palette }: Context, scale: Scale, name = ""): AxisOption {
  // Bars on a logarithmic axis would otherwise grow from 1.
  return { ...numericAxis(palette, scale, name), ...(scale.log && { startValue: scale.min }) } as AxisOption;
}

/** What a numeric axis must span: the data, with room for its symbols and labels, and the rules. */
function scaleRequest(chart: Chart, coordinate: 0 | 1, tops: Map<Series, Point[]>, pixels: number, exact: boolean): ScaleRequest {
  const axis = coordinate === 0 ? chart.x : chart.y;
  const holdsValues = coordinate !== chart.base;
  const values = chart.series.flatMap((series) => [
    ...(tops.get(series) ?? []).map((point) => (point.includes(null) && holdsValues ? null : point[coordinate])),
    ...(holdsValues ? [...(series.low ?? []), ...(series.high ?? []), ...series.boxes.flatMap((box) => box.slice(1))] : []),
  ]);
  const isOnAxis = ({ onX }: { onX?: boolean }) => Boolean(onX) === (coordinate === 0);
  const written = [
    ...chart.rules.filter(isOnAxis).map(({ at }) => at),
    ...chart.bands.filter(isOnAxis).flatMap(({ from, to }) => [from, to]),
    ...(coordinate === 0 ? chart.events.map(({ at }) => at) : []),
  ];
  const isFilled = holdsValues && chart.series.some(({ mark }) => mark === "bar" || mark === "bins" || isArea({ mark }));
  const all = [...values, ...written, ...(isFilled ? [0] : []), axis.min, axis.max];
  let [min, max] = extent(axis.log ? all.filter((value) => (value ?? 0) > 0) : all);

  const [place, unplace] = axis.log ? [Math.log, Math.exp] : [Number, Number];
  const [before, after] = exact ? [0, 0] : clearance(chart, holdsValues, [min, max]);
  const perPixel = (place(max) - place(min)) / Math.max(pixels - before - after, pixels / 2);
  if (perPixel > 0) {
    // The axis is never extended across zero, which would give a measure ticks of the opposite sign.
    const [low, high] = [unplace(place(min) - before * perPixel), unplace(place(max) + after * perPixel)];
    [min, max] = [min >= 0 ? Math.max(low, 0) : low, max < 0 || (max === 0 && isFilled) ? Math.min(high, 0) : high];
  }
  if (axis.log && isFilled) min /= 2;
  if (!axis.log && min > 0 && min < max / 20) min = 0;
  const loose = holdsValues && coordinate === 1;
  return {
    ...axis,
    min: axis.min !== undefined && (axis.min > 0 || !axis.log) ? axis.min : min,
    max: axis.max ?? max,
    pixels,
    vertical: coordinate === 1,
    loose: [loose && axis.min === undefined, loose && axis.max === undefined],
  };
}

/** The pixels to keep free before the least value and after the greatest. */
function clearance(chart: Chart, holdsValues: boolean, [min, max]: Range): [number, number] {
  const { series } = chart;
  const bars = series.filter(({ mark }) => mark === "bar");
  if (bars.length > 0 && !holdsValues) return [thickest.column / 2, thickest.column / 2];
  if (bars.length > 0 && bars.flatMap(({ points }) => points).length <= mostLabelledBars * (bars[0]?.stack ? bars.length : 1)) {
    const texts = [formatBare(max * 0.987, chart.x.unit), ...bars.flatMap(({ callouts }) => callouts ?? [])];
    const room = chart.base === 0 ? lineHeight + 4 : widest(texts) + 12;
    return [min < 0 ? room : 0, room];
  }
  if (series.some(({ size }) => size)) return [18, 18];
  if (series.some(({ mark, callouts }) => mark === "points" && callouts)) return [30, 30];
  return holdsValues || series.some(({ hasSymbols }) => hasSymbols) ? [9, 9] : [0, 0];
}

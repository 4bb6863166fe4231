// The data of an XY chart as Go writes it, and in the form that the drawing works on.

import { format } from "../../figure/format";
import type { Palette } from "../../figure/palette";
import { type Shape, shapeOf } from "../../figure/symbols";

/** null is a gap. */
export type Coordinate = number | null;
export type Point = [x: Coordinate, y: Coordinate];
type BoxRow = [category: number, min: number, q1: number, median: number, q3: number, max: number];

interface AxisData {
  type: "value" | "log" | "category";
  name?: string;
  min?: number;
  max?: number;
  data?: string[];
}

interface AxisMeaning {
  unit?: string;
  ticks?: number[];
  integer?: boolean;
}

/** What XY charts and heat maps have in common. */
export interface Axes {
  option: { xAxis: AxisData; yAxis: AxisData };
  x: AxisMeaning;
  y: AxisMeaning;
}

/** A quantity drawn as area or colour. */
export interface Measure {
  name?: string;
  unit?: string;
  log?: boolean;
  min?: number;
  max?: number;
}

interface SeriesOption {
  name?: string;
  type: "line" | "bar" | "scatter" | "boxplot";
  step?: "end";
  stack?: string;
  data: Coordinate[][];
}

interface SeriesMeaning {
  mark: "line" | "step" | "area" | "bar" | "points" | "box" | "fill" | "bins";
  role?: "bold" | "thin" | "muted" | "outline";
  color?: number;
  low?: Coordinate[];
  high?: Coordinate[];
  size?: Coordinate[];
  labels?: string[];
  notes?: string[];
  callouts?: string[];
  links?: string[];
}

export interface Rule {
  label?: string;
  at: number;
  onX?: boolean;
}

export interface Band {
  label?: string;
  from: number;
  to: number;
  onX?: boolean;
}

export interface ChartEvent {
  label?: string;
  at: number;
  notes?: string;
  link?: string;
  alert?: boolean;
}

export interface XYData extends Axes {
  option: Axes["option"] & { series: SeriesOption[] };
  size?: Measure;
  series: SeriesMeaning[];
  rules?: Rule[];
  bands?: Band[];
  events?: ChartEvent[];
}

export interface Axis extends AxisMeaning, Pick<AxisData, "min" | "max"> {
  name: string;
  log: boolean;
  categories: string[] | undefined;
}

export interface Series extends Omit<SeriesMeaning, "color">, Pick<SeriesOption, "step" | "stack"> {
  id: string;
  name: string;
  color: string;
  shape: Shape;
  hasSymbols: boolean;
  points: Point[];
  boxes: BoxRow[];
}

export interface Chart {
  x: Axis;
  y: Axis;
  size: Measure;
  series: Series[];
  rules: Rule[];
  bands: Band[];
  /** Ascending. */
  events: ChartEvent[];
  /** The coordinate that holds the position of a bar or box. The other one holds its value. */
  base: 0 | 1;
}

/** A line with more points than this is not given a symbol at each. */
export const fewPoints = 40;

export function isLine({ mark }: Pick<SeriesMeaning, "mark">): boolean {
  return mark === "line" || mark === "step" || isArea({ mark });
}

export function isArea({ mark }: Pick<SeriesMeaning, "mark">): boolean {
  return mark === "area" || mark === "fill";
}

function isInColor({ role }: SeriesMeaning): boolean {
  return role !== "muted" && role !== "outline";
}

export function readAxis({ type, name = "", min, max, data }: AxisData, meaning: AxisMeaning): Axis {
  return { ...meaning, name, min, max, log: type === "log", categories: data };
}

export function readChart(data: XYData, palette: Palette): Chart {
  const given = data.option.series.map((option, i) => ({ ...option, name: option.name ?? "", mark: "line" as const, ...data.series[i] }));
  const slots = assignSlots(given.filter(isInColor));
  const series = given.map(({ data: rows, ...one }, i): Series => {
    const slot = isInColor(one) ? (one.color ?? slots.get(one.name) ?? 1) : undefined;
    const isSparseLine = one.mark === "line" && rows.length <= fewPoints && one.role !== "outline";
    const needsTelling = slot !== undefined && slots.size > 1 && (one.mark === "line" || one.mark === "step");
    return {
      ...one,
      id: `series-${i}`,
      color: slot ? palette.series(slot) : one.role === "outline" ? palette.text : palette.neutral,
      shape: shapeOf(slot ?? 1),
      hasSymbols: one.mark === "points" || isSparseLine || needsTelling,
      points: one.mark === "box" ? [] : (rows as Point[]),
      boxes: one.mark === "box" ? (rows.filter((row) => !row.includes(null)) as BoxRow[]) : [],
    };
  });
  const [x, y] = [readAxis(data.option.xAxis, data.x), readAxis(data.option.yAxis, data.y)];
  const { size = {}, rules = [], bands = [], events = [] } = data;
  return { x, y, series, size, rules, bands, events, base: y.categories && !x.categories ? 1 : 0 };
}

/** Names without a colour of their own take the free slots in order. */
function assignSlots(series: { name: string; color?: number }[]): Map<string, number> {
  const slots = new Map<string, number>();
  for (const { name, color } of series) if (color && !slots.has(name)) slots.set(name, color);
  const taken = new Set(series.map(({ color }) => color));
  let next = 1;
  for (const { name } of series) {
    if (slots.has(name)) continue;
    while (taken.has(next)) next++;
    slots.set(name, next++);
  }
  return slots;
}

/** The same chart with its columns turned into rows. */
export function transpose(chart: Chart): Chart {
  return {
    ...chart,
    x: chart.y,
    y: chart.x,
    base: 1,
    rules: chart.rules.map((rule) => ({ ...rule, onX: !rule.onX })),
    bands: chart.bands.map((band) => ({ ...band, onX: !band.onX })),
    series: chart.series.map((series) => ({ ...series, points: series.points.map(([x, y]): Point => [y, x]) })),
  };
}

/** Orders a pair as [position, value]. Calling it again restores [x, y]. */
export function alongBase<T>({ base }: Chart, [a, b]: readonly [T, T]): [T, T] {
  return base === 0 ? [a, b] : [b, a];
}

/** The least and greatest of the values; with none, [Infinity, -Infinity]. */
export function extent(values: readonly (Coordinate | undefined)[]): [number, number] {
  let [min, max] = [Infinity, -Infinity];
  for (const value of values) {
    if (typeof value === "number") [min, max] = [Math.min(min, value), Math.max(max, value)];
  }
  return [min, max];
}

export function sizeRange(series: Series[]): [number, number] {
  return extent(series.flatMap(({ size }) => size ?? []));
}

/** A coordinate as a tooltip gives it. */
export function describe(axis: Axis, at: Coordinate | undefined): string {
  return axis.categories?.[at ?? -1] ?? format(at, axis.unit);
}

/** Whether bars are named by the one category that they stand on, and so need no other label. */
export function namesCategory(chart: Chart, { mark, name, points }: Series): boolean {
  const { categories } = alongBase(chart, [chart.x, chart.y])[0];
  return mark === "bar" && points.every((point) => point.includes(null) || categories?.[point[chart.base] ?? -1] === name);
}

export function isWhole(point: Point): point is [number, number] {
  return point[0] !== null && point[1] !== null;
}

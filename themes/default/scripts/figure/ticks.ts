// Chooses the ends, ticks and tick labels of a numeric axis for the pixels it has.

import { calendar } from "./calendar";
import { format, formatBare } from "./format";
import { textWidth } from "./text";

export interface ScaleRequest {
  min: number;
  max: number;
  /** The axis's length, and whether it runs up the page. */
  pixels: number;
  vertical?: boolean;
  unit?: string;
  log?: boolean;
  integer?: boolean;
  /** Label these values, as many as fit, instead of round ones. */
  ticks?: readonly number[];
  /** Which ends may move outward to a round value. */
  loose?: readonly [min: boolean, max: boolean];
}

export interface Scale {
  min: number;
  max: number;
  log: boolean;
  ticks: number[];
  label(value: number): string;
  /** What the labels of dates leave out, such as their year. */
  context?: string;
  /** How far along the axis a value lies, from 0 to 1. */
  share(value: number): number;
}

const slack = 1e-9;
/** Values closer than this share of their size differ only by rounding. */
const noise = 1e-13;
/** An end moves to a round value only if that leaves at most this share of a step empty. */
const mostWaste = 0.6;
const labelGap = 14;
const tickSpacing = { horizontal: 100, vertical: 46 };

export function chooseScale(request: ScaleRequest): Scale {
  const { log = false, vertical, pixels, unit } = request;
  let { min, max } = request;
  if (!(max - min > Math.abs(max) * noise)) [min, max] = unit === "time" && Number.isFinite(min) ? [min - 86_400, min + 86_400] : widen(min, log);
  const wanted = Math.max(vertical ? 2 : 3.5, pixels / (vertical ? tickSpacing.vertical : tickSpacing.horizontal));

  let ticks = request.ticks?.filter((tick) => tick >= min && tick <= max).toSorted((a, b) => a - b) ?? [];
  if (ticks.length === 0 && log) ticks = logTicks(min, max, wanted, request);
  let label = labelApart(ticks, unit);
  const dates = unit === "time" && ticks.length === 0 ? calendar(min, max, wanted) : undefined;
  if (dates) {
    ({ ticks, label } = dates);
  } else if (ticks.length === 0) {
    const step = linearStep(min, max, wanted, request);
    const round = (end: number, outward: (steps: number) => number) => {
      const tick = tidy(outward(end / step) * step);
      return Math.abs(tick - end) <= step * mostWaste ? tick : end;
    };
    if (request.loose?.[0] && !log) min = round(min, Math.floor);
    if (request.loose?.[1] && !log) max = round(max, Math.ceil);
    ticks = multiples(step, min, max);
    label = labelExactly(ticks, step, unit);
  }

  const place = log ? Math.log : (value: number) => value;
  const share = (value: number) => (place(value) - place(min)) / (place(max) - place(min));
  const room = (tick: number) => (vertical ? 18 : textWidth(label(tick)) + labelGap);
  return { min, max, log, label, share, context: dates?.context, ticks: thin(ticks, (tick) => share(tick) * pixels, room) };
}

/** The range of an axis that has a single value, or none. */
function widen(value: number, log: boolean): [number, number] {
  if (!Number.isFinite(value) || value === 0) return log ? [1, 10] : [0, 1];
  return log ? [value / 2, value * 2] : [value - Math.abs(value) / 2, value + Math.abs(value) / 2];
}

/** Drops the error of binary arithmetic: 0.30000000000000004 becomes 0.3. */
function tidy(value: number): number {
  return Number(value.toPrecision(15));
}

function multiples(step: number, min: number, max: number): number[] {
  const first = Math.ceil(min / step - slack);
  const length = Math.floor(max / step + slack) - first + 1;
  return Array.from({ length }, (_, i) => tidy((first + i) * step));
}

function linearStep(min: number, max: number, wanted: number, { unit, integer }: ScaleRequest): number {
  const rough = (max - min) / wanted;
  if (unit === "B") return Math.max(1, 2 ** Math.round(Math.log2(rough)));
  const power = 10 ** Math.floor(Math.log10(rough));
  const step = power * ([1, 2, 5].find((factor) => factor * power * 1.35 >= rough) ?? 10);
  return integer ? Math.max(1, step) : step;
}

/** Powers of ten, with 2 and 5 between them if there is room; powers of two for bytes. None for a short span. */
function logTicks(min: number, max: number, wanted: number, { unit, integer }: ScaleRequest): number[] {
  const base = unit === "B" ? 2 : 10;
  const [low, high] = [Math.log(min) / Math.log(base), Math.log(max) / Math.log(base)];
  const perPower = (1.4 * wanted) / (high - low);
  const stride = base === 2 ? ([1, 2, 5].find((n) => n * perPower >= 1) ?? 10) : Math.ceil(1 / perPower);
  const factors = base === 2 || perPower < 2 ? [1] : perPower < 3 ? [1, 3] : [1, 2, 5];
  const ticks = multiples(stride, Math.floor(low), high)
    .flatMap((power) => factors.map((factor) => tidy(factor * base ** power)))
    .filter((tick) => tick >= min * (1 - slack) && tick <= max * (1 + slack) && (!integer || tick >= 1));
  return ticks.length >= 3 || max / min > 10 ? ticks : [];
}

type Labeller = (value: number) => string;

function largestOf(ticks: number[]): number {
  return ticks.reduce((largest, tick) => Math.max(largest, Math.abs(tick)), 0);
}

/** Whether ticks are shortened to millions and the like, for units that have no prefixes of their own. */
function wantsPrefixes(ticks: number[], unit: string): boolean {
  const largest = largestOf(ticks);
  return !["B", "compact", "index", "fraction", "time"].includes(unit) && largest >= 1e6 && largest < 1e15;
}

function labeller(unit: string, prefixed: boolean, decimals?: number): Labeller {
  return (value) => {
    // "B" for billions would read as bytes.
    const text = prefixed && Math.abs(value) >= 1000 ? format(value, "compact", decimals).replace("B", "G") : formatBare(value, unit, decimals);
    return value === 0 ? "0" : text.replace(/(\.\d*[1-9])0+(?!\d)|\.0+(?!\d)/, "$1");
  };
}

/** Labels that are as short as they can be while telling the ticks apart. */
function labelApart(ticks: number[], unit = ""): Labeller {
  const choices = [undefined, 4, 7, 10].map((decimals) => labeller(unit, wantsPrefixes(ticks, unit), decimals));
  return choices.find((label) => new Set(ticks.map(label)).size === ticks.length) ?? labeller(unit, false);
}

/** Labels with every digit of the multiples of a round step. */
function labelExactly(ticks: number[], step: number, unit = ""): Labeller {
  const largest = largestOf(ticks);
  if (unit === "B" || unit === "compact" || largest < 1e-6 || largest >= 1e15) return labelApart(ticks, unit);
  if (wantsPrefixes(ticks, unit) && step >= largest / 1000) return labeller(unit, true, 3);
  return labeller(unit, false, Math.max(0, -Math.floor(Math.log10(step) + slack)));
}

/** Keeps every nth tick where that is even, and otherwise each one that does not overlap the one before. */
function thin(ticks: number[], at: (tick: number) => number, room: (tick: number) => number): number[] {
  const clears = (a: number, b: number) => at(b) - at(a) >= (room(a) + room(b)) / 2;
  const gaps = ticks.slice(1).map((tick, i) => at(tick) - at(ticks[i] ?? tick));
  if (gaps.every((gap) => Math.abs(gap - (gaps[0] ?? 0)) < 0.5)) {
    for (let stride = 1; stride < ticks.length; stride++) {
      const kept = ticks.filter((_, i) => i % stride === 0);
      if (kept.every((tick, i) => i === 0 || clears(kept[i - 1] ?? tick, tick))) return kept;
    }
  }
  const kept: number[] = [];
  for (const tick of ticks) {
    const last = kept.at(-1);
    if (last === undefined || clears(last, tick)) kept.push(tick);
  }
  return kept;
}

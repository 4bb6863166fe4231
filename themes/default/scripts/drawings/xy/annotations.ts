// What is written on an XY chart: rules, bands, the values of bars, and callouts where there is room.

import type { SeriesOption } from "echarts";
import { formatBare, unitLabel } from "../../figure/format";
import type { LegendItem } from "../../figure/legend";
import type { Palette } from "../../figure/palette";
import { labelSize as size, lineHeight, shorten, textWidth } from "../../figure/text";
import type { Box } from "../sketch/sketch";
import { mostLabelledBars, type Plot } from "./layout";
import { layers, painted, symbolSizes } from "./marks";
import { alongBase, type Band, isWhole, type Rule } from "./model";
import { type Label, Placer } from "./placer";

const ruleDash = [5, 4];
const longestCallout = 190;
/** A callout that would hide more points than this is left out. */
const mostUnderCallout = 2;

/** A rule whose label finds no clear place is named in the legend instead. */
export function annotations(plot: Plot, palette: Palette): { series: SeriesOption[]; legend: LegendItem[] } {
  const placer = new Placer(plot);
  const write = (text: string, x: number, y: number, fill: string) => ({
    type: "text",
    style: { text, x, y, fill, lineHeight: size, font: `${size}px ${palette.font}`, stroke: palette.background, lineWidth: 3 },
  });

  const { left, right, top, bottom } = plot.margins;
  const [far, floor] = [plot.width - right, plot.height - bottom];
  const rules = plot.chart.rules
    .filter(({ at, onX }) => !onX || Math.abs(plot.x.pixel(at) - (left + far) / 2) <= (far - left) / 2 + 1)
    .map((rule) => ({ rule, label: ruleLabel(plot, rule, placer) }));
  const lines = rules.map(({ rule }) => {
    const [x, y] = placer.pixel([rule.at, rule.at]);
    const points = rule.onX ? [[x, top], [x, floor]] : [[left, y], [far, y]];
    return { type: "polyline", shape: { points }, style: { stroke: palette.text, lineWidth: 1, lineDash: ruleDash, opacity: 0.75, fill: "none" } };
  });
  const bands = plot.chart.bands.map((band) => ({ band, box: bandBox(plot, band) })).filter(({ box }) => box.width > 0 && box.height > 0);
  const shades = bands.map(({ box }) => ({ type: "rect", shape: box, style: { fill: palette.muted, opacity: palette.dark ? 0.2 : 0.14 } }));
  const labels = [
    ...rules.flatMap(({ label }) => label ?? []),
    ...bands.flatMap(({ band, box }) => bandLabel(band, box, placer) ?? []),
    ...barValues(plot, placer),
    ...callouts(plot, placer),
  ];
  const layer = (z: number, elements: unknown[]) => ({ silent: true, tooltip: { show: false }, z, ...painted([[0, 0]], () => elements) }) as SeriesOption;
  const written = labels.map(({ text, x, y }) => write(text, x, y, palette.text));

  const unlabelled = rules.flatMap(({ rule, label }) => (rule.label && !label ? rule.label : []));
  return {
    series: [layer(layers.bands, shades), layer(layers.annotations, [...lines, ...written])],
    legend: unlabelled.map((label) => ({ label, color: palette.text, line: { width: 1, dash: ruleDash } })),
  };
}

/** The part of the plot that a band covers, at least 2 pixels thick. */
function bandBox({ margins, width, height, x, y }: Plot, { from, to, onX }: Band): Box {
  const within = (ends: number[], least: number, most: number) => {
    // On a logarithmic axis, an end at 0 or less has no pixel.
    const [start = least, end = most] = ends.map((at) => (Number.isNaN(at) ? (onX ? least : most) : at)).sort((a, b) => a - b);
    return [Math.max(start, least), Math.min(Math.max(end, start + 2), most)] as const;
  };
  const [left, right] = within(onX ? [x.pixel(from), x.pixel(to)] : [], margins.left, width - margins.right);
  const [top, bottom] = within(onX ? [] : [y.pixel(from), y.pixel(to)], margins.top, height - margins.bottom);
  return { x: left, y: top, width: right - left, height: bottom - top };
}

/** Inside a corner of the band if it has room, and otherwise next to it. */
function bandLabel({ label, onX }: Band, box: Box, placer: Placer): Label | undefined {
  if (!label) return undefined;
  const text = shorten(label, onX ? longestCallout : box.width - 8, size);
  const width = textWidth(text, size);
  const [right, bottom] = [box.x + box.width, box.y + box.height];
  const xs = box.width >= width + 8 ? [right - width - 4, box.x + 4] : [right + 4, box.x - width - 4];
  const ys = box.height >= size + 8 ? [box.y + 4, bottom - size - 4] : [box.y - size - 3, bottom + 3];
  return placer.place(ys.flatMap((y) => xs.map((x) => ({ text, width, x, y }))));
}

function ruleLabel(plot: Plot, rule: Rule, placer: Placer): Label | undefined {
  if (!rule.label) return undefined;
  const { left, right } = plot.margins;
  const text = shorten(rule.label, plot.width - left - right - 8, size);
  const width = textWidth(text, size);
  if (rule.onX) {
    // Each has a row of its own above the plot.
    const row = plot.chart.rules.filter(({ onX, label }) => onX && label).indexOf(rule) + 1;
    const x = Math.max(0, Math.min(plot.x.pixel(rule.at) - width / 2, plot.width - width - 1));
    return { text, width, x, y: plot.ruleRowsEnd - row * lineHeight };
  }
  const y = plot.y.pixel(rule.at);
  const sides = [plot.width - right - width - 4, left + 4];
  const beside = { text, width, x: plot.width - right + 5, y: y - size / 2 };
  const inside = [y - size - 4, y + 5].flatMap((at) => sides.map((x) => ({ text, width, x, y: at })));
  // Several rules look alike in the legend, so each is labelled in place whatever that covers.
  return placer.place([beside, ...inside], plot.chart.rules.length > 1 ? Infinity : 0);
}

/** The value at the end of each bar or stack, for all of them or for none. A callout replaces the value. */
function barValues(plot: Plot, placer: Placer): Label[] {
  const { chart, lane } = plot;
  const { unit } = alongBase(chart, [chart.x, chart.y])[1];
  const decimals = unitLabel(unit) === "%" ? 1 : undefined;
  const ends = new Map<string, { point: [number, number]; offset: number; text: string; isCallout: boolean; reach: number }>();
  for (const series of chart.series.filter(({ mark }) => mark === "bar")) {
    plot.tops.get(series)?.forEach((point, i) => {
      if (!isWhole(point)) return;
      const [at, value] = alongBase(chart, point);
      const callout = series.callouts?.[i];
      const reach = (value < 0 ? series.low?.[i] : series.high?.[i]) ?? value;
      const end = { point, reach, offset: lane.offset(series), text: callout || formatBare(value, unit, decimals), isCallout: Boolean(callout) };
      ends.set(`${series.stack ?? series.id} ${at} ${value < 0}`, end);
    });
  }
  const hasRoom = (text: string) => (chart.base === 0 ? textWidth(text, size) <= lane.width * (lane.count > 1 ? 1.08 : 1.35) : lane.width >= size - 1);
  const showsValues = ends.size <= mostLabelledBars && [...ends.values()].every(({ text, isCallout }) => isCallout || hasRoom(text));

  return [...ends.values()].flatMap(({ point, reach, offset, text, isCallout }) => {
    if (!showsValues && !isCallout) return [];
    const [x, y] = placer.pixel(alongBase(chart, [point[chart.base], reach]));
    const width = textWidth(text, size);
    const corner =
      chart.base === 0
        ? { x: x + offset - width / 2, y: reach < 0 ? y + 4 : y - size - 4 }
        : { x: reach < 0 ? x - width - 5 : x + 5, y: y + offset - size / 2 };
    return placer.place([pastRules(plot, { text, width, ...corner }, reach < 0)]) ?? [];
  });
}

/** Moves a bar's label away from the bar until no rule runs through it. */
function pastRules({ chart, x, y }: Plot, label: Label, isNegative: boolean): Label {
  const [key, length, { pixel }] = chart.base === 0 ? (["y", size, y] as const) : (["x", label.width, x] as const);
  const isForward = (chart.base === 1) !== isNegative;
  const crossings = chart.rules.filter(({ onX }) => Boolean(onX) === (chart.base === 1)).map(({ at }) => pixel(at));
  let start = label[key];
  for (const at of crossings.sort((a, b) => (isForward ? a - b : b - a))) {
    if (at > start - 3 && at < start + length + 3) start = isForward ? at + 4 : at - length - 4;
  }
  return { ...label, [key]: start };
}

function callouts(plot: Plot, placer: Placer): Label[] {
  const sizeOf = symbolSizes(plot);
  return plot.chart.series
    .filter(({ mark }) => mark !== "bar")
    .flatMap((series) =>
      (series.callouts ?? []).flatMap((callout, i) => {
        const point = series.points[i];
        if (!callout || !point || !isWhole(point)) return [];
        const text = shorten(callout, Math.min(longestCallout, plot.width * 0.4), size);
        const [[x, y], width, gap] = [placer.pixel(point), textWidth(text, size), sizeOf(series, i) / 2 + 4];
        const [before, centred, after] = [x - gap - width, x - width / 2, x + gap];
        const [above, level, below] = [y - gap - size, y - size / 2, y + gap];
        const corners = [[before + 4, above + 2], [centred, above], [after, level], [before, level], [after - 4, above + 2], [after - 4, below - 2], [centred, below]];
        return placer.place(corners.map(([left = 0, top = 0]) => ({ text, width, x: left, y: top })), mostUnderCallout) ?? [];
      }),
    );
}

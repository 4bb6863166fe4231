// What is written on an XY chart: rules, the values of bars, and callouts where there is room.

import type { SeriesOption } from "echarts";
import { formatBare, unitLabel } from "../../figure/format";
import type { LegendItem } from "../../figure/legend";
import type { Palette } from "../../figure/palette";
import { labelSize as size, lineHeight, shorten, textWidth } from "../../figure/text";
import { mostLabelledBars, type Plot } from "./layout";
import { layers, painted, symbolSizes } from "./marks";
import { alongBase, isWhole, type Rule } from "./model";
import { type Label, Placer } from "./placer";

const ruleDash = [5, 4];
const longestCallout = 190;
/** A callout that would hide more points than this is left out. */
const mostUnderCallout = 2;

/** A label that moves with a point of the data. */
interface Pinned extends Label {
  point: [number, number];
}

/** A rule whose label finds no clear place is named in the legend instead. */
export function annotations(plot: Plot, palette: Palette): { series: SeriesOption[]; legend: LegendItem[] } {
  const placer = new Placer(plot);
  const write = (text: string, x: number, y: number, fill: string) => ({
    type: "text",
    style: { text, x, y, fill, lineHeight: size, font: `${size}px ${palette.font}`, stroke: palette.background, lineWidth: 3 },
  });

  const rules = plot.chart.rules.map((rule) => ({ rule, label: ruleLabel(plot, rule, placer) }));
  const ruled = painted(rules.map(() => [0, 0]), (i, api) => {
    const { rule, label } = rules[i] ?? {};
    if (!rule) return [];
    const { left, right, top, bottom } = plot.margins;
    const [x = 0, y = 0] = api.coord([rule.at, rule.at]);
    if (rule.onX && (x < left - 1 || x > plot.width - right + 1)) return [];
    const points = rule.onX ? [[x, top], [x, plot.height - bottom]] : [[left, y], [plot.width - right, y]];
    const line = { type: "polyline", shape: { points }, style: { stroke: palette.text, lineWidth: 1, lineDash: ruleDash, opacity: 0.75, fill: "none" } };
    const shift = rule.onX ? x - plot.x.pixel(rule.at) : 0;
    return label ? [line, write(label.text, label.x + shift, label.y, palette.text)] : [line];
  });

  const labels = [...barValues(plot, placer), ...callouts(plot, placer)];
  const written = painted(labels.map(({ point }) => point), (i, api) => {
    const label = labels[i];
    if (!label) return [];
    const [[x = 0, y = 0], [unzoomedX, unzoomedY]] = [api.coord(label.point), placer.pixel(label.point)];
    return x < plot.margins.left - 1 ? [] : [write(label.text, label.x + x - unzoomedX, label.y + y - unzoomedY, palette.text)];
  });

  const common = { silent: true, tooltip: { show: false }, z: layers.annotations };
  const unlabelled = rules.flatMap(({ rule, label }) => (rule.label && !label ? rule.label : []));
  return {
    series: [ruled, written].map((part) => ({ ...common, ...part }) as SeriesOption),
    legend: unlabelled.map((label) => ({ label, color: palette.text, line: { width: 1, dash: ruleDash } })),
  };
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

/** The value at the end of each bar or stack, for all of them or for none. A callout stands in for its value. */
function barValues(plot: Plot, placer: Placer): Pinned[] {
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
    return placer.place([{ text, width, point, ...corner }]) ?? [];
  });
}

function callouts(plot: Plot, placer: Placer): Pinned[] {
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
        return placer.place(corners.map(([left = 0, top = 0]) => ({ text, width, point, x: left, y: top })), mostUnderCallout) ?? [];
      }),
    );
}

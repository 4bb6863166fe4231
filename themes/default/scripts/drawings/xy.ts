// Lines, steps, areas, bars, points and boxes on two axes: the Go type chart.XY.

import type { EChartsOption } from "echarts";
import { plotArea, topName } from "../figure/axis";
import { registerDrawing } from "../figure/drawing";
import { format, nameWithUnit } from "../figure/format";
import type { LegendItem } from "../figure/legend";
import { manualTooltip } from "./sketch/pointer";
import { annotations } from "./xy/annotations";
import { cropFinest } from "./xy/crop";
import { followCrowd, isCrowd } from "./xy/crowd";
import { eventMarkers, eventSeries } from "./xy/events";
import { layOut, type Plot } from "./xy/layout";
import { followLinks, type Linked } from "./xy/links";
import { lineWidth, marks, symbolSizes } from "./xy/marks";
import { type Chart, isArea, isLine, isWhole, namesCategory, readChart, sizeRange, type XYData } from "./xy/model";
import { tooltips } from "./xy/tooltips";

registerDrawing<XYData>("xy", (data, context): EChartsOption => {
  const { palette, hidden, width } = context;
  const whole = readChart(data, palette);
  const legend = legendOf(whole);
  const isOff = (name: string) => hidden.has(name) && legend.some((item) => item.toggle && item.label === name);
  const plotOf = (chart: Chart) => layOut({ ...chart, series: chart.series.filter(({ name }) => !isOff(name)) }, context);
  let plot = plotOf(whole);
  const visible = plot.span && context.zoom(plot.span);
  if (visible) plot = plotOf(readChart(cropFinest(data, context.detail() as XYData | undefined, visible), palette));
  context.setHeight(plot.height);
  const written = annotations(plot, palette);
  context.legend([...legend, ...written.legend]);
  if (context.sizing) return {};

  const { chart } = plot;
  if (chart.series.some(({ links }) => links) || chart.events.some(({ link }) => link)) followLinks(context, linkedPoints(plot));
  if (isCrowd(chart)) followCrowd(context, plot, symbolSizes(plot));
  return {
    grid: plotArea(plot.margins),
    xAxis: plot.topAxis ? [plot.x.option, plot.topAxis] : plot.x.option,
    yAxis: plot.y.option,
    graphic: topName(palette, nameWithUnit(chart.y.name, chart.y.unit), width),
    tooltip: isCrowd(chart) ? manualTooltip : tooltips(chart, palette),
    series: [...marks(plot, palette), ...written.series, ...eventSeries(plot, palette)],
  };
});

function linkedPoints(plot: Plot): Linked[] {
  const points = plot.chart.series.flatMap(({ points: own, links }) =>
    links ? own.flatMap((point, i) => (isWhole(point) ? [{ x: plot.x.pixel(point[0]), y: plot.y.pixel(point[1]), link: links[i] }] : [])) : [],
  );
  return [...points, ...eventMarkers(plot).map(({ x, y, events }) => ({ x, y, link: events.length === 1 ? events[0].link : undefined }))];
}

/** One entry for each name. A lone name that only repeats an axis is left out. */
function legendOf(chart: Chart): LegendItem[] {
  const items = new Map<string, LegendItem>();
  for (const series of chart.series) {
    if (!series.name || namesCategory(chart, series)) continue;
    const item = items.get(series.name) ?? { label: series.name, color: series.color };
    if (isLine(series) && !isArea(series)) item.line ??= { width: lineWidth(series) };
    if (series.hasSymbols) item.shape ??= series.shape;
    if (series.role === "outline" && series.mark === "points" && !item.line) item.hollow = true;
    items.set(series.name, item);
  }
  const repeatsAxis = (label: string) => [chart.x.name, chart.y.name].some((name) => name.toLowerCase() === label.toLowerCase());
  const legend = [...items.values()].filter(({ label }) => items.size > 1 || !repeatsAxis(label));
  for (const item of legend) item.toggle = items.size > 1;

  const [smallest, largest] = sizeRange(chart.series);
  if (smallest < largest) {
    const { name = "Size", unit } = chart.size;
    legend.push({ label: `Area: ${name}, ${format(smallest, unit)} to ${format(largest, unit)}` });
  }
  return legend;
}
